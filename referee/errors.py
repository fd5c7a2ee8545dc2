"""The errors that users see."""

_BLOCKED_BY_POLICY = 4551  # Windows' ERROR_SYSTEM_INTEGRITY_POLICY_VIOLATION


class RefereeError(Exception):
    """Something the user can put right. The message is one line that names the cause and what to do."""


class DiskFullError(RefereeError):
    """Something could not be saved for want of space."""


class NewerFormatError(RefereeError):
    """A later release wrote the file, so it is not damaged and must be left as it is."""


def library_advice(error: BaseException) -> str | None:
    """What to tell the user, if `error` is one of the ways in which Windows fails to load a library."""
    text = str(error)
    if "Application Control" in text or getattr(error, "winerror", None) == _BLOCKED_BY_POLICY:
        return (
            "Windows' Smart App Control has blocked one of the referee's libraries. It allows no exceptions, so use "
            "another computer, or switch it off under App & browser control in Windows Security."
        )
    if "DLL load failed" in text or "(or one of its dependencies)" in text:
        return (
            "This computer lacks Microsoft's Visual C++ runtime. "
            "Install it from https://aka.ms/vs/17/release/vc_redist.x64.exe and start again."
        )
    return None
