"""What a process must ask of Windows. On other systems these functions do nothing."""

import ctypes
import sys

from .errors import UserError

# From processthreadsapi.h.
_PROCESS_POWER_THROTTLING = 4
_THROTTLE_SPEED, _THROTTLE_TIMERS = 0x1, 0x4
# From shellscalingapi.h.
_PER_MONITOR_DPI_AWARE = 2


class _PowerThrottling(ctypes.Structure):
    _fields_ = [("version", ctypes.c_uint32), ("controlled", ctypes.c_uint32), ("enabled", ctypes.c_uint32)]


def use_fine_timers() -> None:
    """Let a sleep of 1 ms last about that long, not 16 ms. It holds for this process alone, until it ends."""
    if sys.platform != "win32":
        return
    ctypes.windll.winmm.timeBeginPeriod(1)
    # Windows 11 takes that back from a process that has no window in view, such as the recorder, or the
    # runner behind the browser. Earlier versions refuse this call, and do not need it.
    never = _PowerThrottling(version=1, controlled=_THROTTLE_SPEED | _THROTTLE_TIMERS, enabled=0)
    this_process = ctypes.c_void_p(-1)
    ctypes.windll.kernel32.SetProcessInformation(
        this_process, _PROCESS_POWER_THROTTLING, ctypes.byref(never), ctypes.sizeof(never)
    )


def use_real_pixels() -> None:
    """Whatever the display's scaling."""
    if sys.platform == "win32":
        ctypes.windll.shcore.SetProcessDpiAwareness(_PER_MONITOR_DPI_AWARE)


def require_cpp_runtime() -> None:
    """LSL and numba need a library that Python does not bring, and their own errors do not name it."""
    if sys.platform != "win32":
        return
    try:
        ctypes.WinDLL("msvcp140.dll")
    except OSError as error:
        raise UserError(
            "This computer lacks Microsoft's Visual C++ runtime (MSVCP140.dll). Install it with "
            "`winget install Microsoft.VCRedist.2015+.x64`, or from "
            "https://aka.ms/vs/17/release/vc_redist.x64.exe. That needs an administrator."
        ) from error
