@echo off
rem Installs what adgaze needs into .venv. Arguments go to `uv sync`, which fetches Python 3.10 if need be.
setlocal
cd /d "%~dp0.."
call :install %*
set "status=%errorlevel%"
rem After a double click the window would close before anyone had read it.
if not defined ADGAZE_TESTING if "%~1"=="" pause
exit /b %status%

:install
rem winget changes PATH only for windows that open later. Without an administrator it makes no link either.
set "winget_folder=%LOCALAPPDATA%\Microsoft\WinGet"
set "PATH=%PATH%;%winget_folder%\Links;%winget_folder%\Packages\astral-sh.uv_Microsoft.Winget.Source_8wekyb3d8bbwe"
uv --version >nul 2>nul
if errorlevel 1 winget install --exact --source winget --id astral-sh.uv
uv --version >nul 2>nul
if errorlevel 1 (
  echo uv could not be installed. Install it from https://docs.astral.sh/uv/ and run this again.
  exit /b 1
)

rem LSL and numba need this library, and Python does not bring it. adgaze says so if it is still missing.
if not exist "%SystemRoot%\System32\msvcp140.dll" winget install --exact --source winget --id Microsoft.VCRedist.2015+.x64

rem A lab with an older tracker has installed Tobii's SDK 1.x, which the lock must not replace.
set "keep="
if exist .venv\Lib\site-packages\tobii_research-1.* set "keep=--no-install-package tobii-research"

uv sync --frozen --inexact --extra tobii --python 3.10 %keep% %*
if errorlevel 1 exit /b %errorlevel%
if not exist .venv\Lib\site-packages\numba exit /b 0
.venv\Scripts\python.exe -m adgaze.analysis.heart.precompile
.venv\Scripts\python.exe -m adgaze.analysis.gaze.precompile
if not defined ADGAZE_TESTING .venv\Scripts\python.exe -m adgaze.cli studio --shortcut
exit /b 0
