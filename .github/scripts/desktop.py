"""The windows of one process, on Windows."""

import ctypes

_WM_CLOSE = 0x0010


def titles(pid: int) -> dict[int, str]:
    """Its visible top-level windows, by handle."""
    user32, found = ctypes.windll.user32, {}

    @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    def visit(handle: int, _: int) -> bool:
        window, owner, title = ctypes.c_void_p(handle), ctypes.c_ulong(), ctypes.create_unicode_buffer(256)
        user32.GetWindowThreadProcessId(window, ctypes.byref(owner))
        if owner.value == pid and user32.IsWindowVisible(window):
            user32.GetWindowTextW(window, title, len(title))
            found[handle] = title.value
        return True

    user32.EnumWindows(visit, None)
    return found


def close(pid: int, beginnings: tuple[str, ...]) -> None:
    """Asks its windows whose titles begin like that to close."""
    for handle, title in titles(pid).items():
        if title.startswith(beginnings):
            ctypes.windll.user32.PostMessageW(ctypes.c_void_p(handle), _WM_CLOSE, None, None)
