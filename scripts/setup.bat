@echo off
rem Installs what adgaze needs into .venv. Arguments go to `uv sync`, which fetches Python 3.10 if need be.
setlocal
cd /d "%~dp0.."
set "PATH=%PATH%;%LOCALAPPDATA%\Microsoft\WinGet\Links"
where uv >nul 2>nul || winget install --exact --id astral-sh.uv || exit /b 1
uv sync --frozen --inexact --extra tobii --python 3.10 %*
