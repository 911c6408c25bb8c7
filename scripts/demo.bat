@echo off
call "%~dp0setup.bat" --no-dev
if not errorlevel 1 "%~dp0..\.venv\Scripts\adgaze.exe" demo %*
pause
