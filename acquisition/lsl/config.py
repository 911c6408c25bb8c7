"""Where LSL may look for streams."""

import pylsl

from ...configs.lsl import LslSettings


def config_text(settings: LslSettings) -> str:
    """liblsl's settings. It answers any bad value by broadcasting, so the rig's are checked on loading."""
    lines = ["[log]", "level = -3", "[ports]", "IPv6 = disable"]
    # Known hosts are asked only after this wait, and until then just one stream of a host is seen.
    lines += ["[tuning]", "MulticastMinRTT = 0.05"]
    # Each query holds one of LSL's 32 ports until its time is up. At the default of several seconds, the
    # search for a few lost streams takes them all, and their sender comes back where none can find it.
    lines += ["MulticastMaxRTT = 0.4", "UnicastMaxRTT = 0.4"]
    if not settings.network:
        lines += [
            "[multicast]",
            "ResolveScope = machine",
            "ListenAddress = 127.0.0.1",
            "Interfaces = {127.0.0.1}",
        ]
    lines += ["[lab]", f"KnownPeers = {{{', '.join(('127.0.0.1', *settings.hosts))}}}"]
    if settings.session_id:
        lines.append(f"SessionID = {settings.session_id}")
    return "\n".join(lines) + "\n"


def configure(settings: LslSettings) -> None:
    """Call before this process opens or seeks its first stream. liblsl reads its settings only once."""
    pylsl.set_config_content(config_text(settings))
