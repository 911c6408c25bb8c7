@echo off
call "%~dp0setup.bat" --no-dev && "%~dp0..\.venv\Scripts\adgaze.exe" demo %*
pause
