"""The kernel's settings that keep bubblewrap from making a sandbox without root."""

import os
from pathlib import Path

SETTINGS = Path("/proc/sys")
_OBSTACLES = {
    "kernel.apparmor_restrict_unprivileged_userns": ("1", "0"),  # Ubuntu, from 24.04.
    "kernel.unprivileged_userns_clone": ("0", "1"),
    "user.max_user_namespaces": ("0", "15000"),
}
"""For each setting, the value that forbids user namespaces and one that allows them."""


def obstacle_to_user_namespaces() -> str | None:
    """What forbids them to this user, with the mend."""
    if os.geteuid() == 0:
        return None
    for name, (forbidding, allowing) in _OBSTACLES.items():
        if _value_of(name) == forbidding:
            return (
                f"This machine forbids the user namespaces that bubblewrap needs: {name} is {forbidding}. "
                f"Run `sudo sysctl -w {name}={allowing}`, which allows them to every program, and put "
                f"`{name}={allowing}` in /etc/sysctl.d/60-user-namespaces.conf to keep it. Or use Docker."
            )
    return None


def _value_of(name: str) -> str | None:
    try:
        return SETTINGS.joinpath(*name.split(".")).read_text().strip()
    except OSError:
        return None
