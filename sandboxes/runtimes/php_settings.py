"""The php.ini settings that a side's code runs with."""

from modernize.formats.entries import SUPPORT
from modernize.formats.errors import Place
from modernize.formats.manifest import SideKeys
from modernize.formats.zones import not_a_zone, zone_names

SCRIPTS = f"{SUPPORT}/php"

_EVERYWHERE = {
    "auto_prepend_file": f"{SCRIPTS}/prelude.php",
    "date.timezone": "UTC",
    "display_errors": "0",
    "display_startup_errors": "0",
    "error_log": "",
    "error_reporting": "E_ALL",
    "html_errors": "0",
    "log_errors": "1",
    "log_errors_max_len": "0",
    # The runner keeps both limits, in the same way for every language.
    "max_execution_time": "0",
    "memory_limit": "-1",
    "sendmail_path": f"{SUPPORT}/sendmail -t -i",
    "session.gc_probability": "0",
    "session.save_path": "/tmp",
    "variables_order": "EGPCS",
}
_WASM = {
    # Otherwise every run starts from the same memory and clock, and would make the same session id.
    "session.entropy_file": "/dev/urandom",
    "session.entropy_length": "16",
}
_FASTCGI = {
    "cgi.force_redirect": "0",
    "realpath_cache_size": "0",
    "opcache.enable": "1",
    "opcache.blacklist_filename": f"{SCRIPTS}/uncached.txt",
    "opcache.file_update_protection": "0",  # To the fixed clock, every file was written in the future.
    "opcache.optimization_level": "0",
    "opcache.record_warnings": "1",
    "opcache.validate_timestamps": "0",
}
_PRODUCTION_BUFFER = "4096"


def check_zone(side: SideKeys, place: Place) -> None:
    """PHP would only warn, and go on in UTC."""
    zone = side.ini.get("date.timezone", "").strip("'\"")
    if zone and zone.lower() not in map(str.lower, zone_names()):
        raise (place / "ini" / "date.timezone").error(not_a_zone(zone))


def settings(side: SideKeys, kind: str, *, is_wasm: bool) -> list[str]:
    chosen = {**_EVERYWHERE, "output_buffering": _PRODUCTION_BUFFER if kind == "http" else "0"}
    if is_wasm:
        chosen |= _WASM
    elif kind != "program":
        chosen |= _FASTCGI
    if not side.runtime.startswith("php5") and not side.image:
        chosen["short_open_tag"] = "0"
    return [f"{name}={value}" for name, value in (chosen | side.ini).items()]
