@echo off
setlocal
call "%~dp0setup.bat" || exit /b 1
cd /d "%~dp0.."
set "PATH=%CD%\.venv\Scripts;%PATH%"
ruff check . && ruff format --check . && pyright && npm ci --loglevel=error && npm run --silent check && pytest -q %*
