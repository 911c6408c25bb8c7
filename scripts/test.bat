@echo off
rem Sets everything up, then lints and type-checks the Python and the JavaScript, and runs pytest.
rem --quick runs only ruff and the tests that take little time.
setlocal
cd /d "%~dp0.."
set "PATH=%CD%\.venv\Scripts;%PATH%"
set ADGAZE_TESTING=1
call scripts\setup.bat
if not errorlevel 1 ruff check .
if not errorlevel 1 ruff format --check .
if "%~1"=="--quick" goto quick
if not errorlevel 1 pyright
if not errorlevel 1 npm ci --loglevel=error
if not errorlevel 1 npm run --silent check
if not errorlevel 1 pytest -q %*
exit /b %errorlevel%

:quick
if not errorlevel 1 pytest -q -n auto --dist loadfile -m quick
exit /b %errorlevel%
