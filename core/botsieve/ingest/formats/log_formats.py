"""The layouts of access logs with one request a line, each as a pattern with named groups.

A layout is written as nginx's `log_format` or Apache's `LogFormat`. Its variables become columns,
which are recognised by their names as those of any table are.
"""

import re
import shlex

from botsieve.errors import BotsieveError

_QUOTED = r'(?:[^"\\]|\\.)*'
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_DIRECTIVE = re.compile(r"%[<>!\d,]*(?:\{([^}]*)\})?[<>]?([A-Za-z%])")
_APACHE = {
    **dict.fromkeys("ah", "${remote_addr}"),
    "u": "${remote_user}",
    "t": "[${time_local}]",
    "r": "${request}",
    "s": "${status}",
    "m": "${request_method}",
    "U": "${uri}",
    "q": "${args}",
    "H": "${server_protocol}",
    "%": "%",
}
_SHAPES = {"status": r"\d{3}|-1?", "uri": r'[^\s?"]*', "args": r'[^\s"]*'}
_MAY_HOLD_SPACES = ("time_local", "request", "remote_user", "http_")


def pattern_of(layout: str) -> str:
    """Takes the format string, or the server's whole directive."""
    layout = _format_string(layout.strip())
    if not _VARIABLE.search(layout):
        layout = _DIRECTIVE.sub(_as_variable, layout.replace(r"\"", '"').replace(r"\t", "\t"))
    variables = list(_VARIABLE.finditer(layout))
    if not variables:
        raise BotsieveError(
            "The log format names no field. Copy it from your server's configuration: nginx's "
            "log_format, such as '$remote_addr [$time_local] \"$request\"', or Apache's LogFormat."
        )
    pattern, named, end = r"^\s*", set(), 0
    for variable in variables:
        before, name = layout[end : variable.start()], variable[1] or variable[2]
        group = "?:" if name in named else f"?P<{name}>"
        pattern += f"{_literal(before)}({group}{_shape(name, before)})"
        named.add(name)
        end = variable.end()
    return rf"{pattern}{_literal(layout[end:])}\s*$"


def _format_string(text: str) -> str:
    if not text.startswith(("log_format ", "LogFormat ")):
        return text
    try:
        directive, *words = shlex.split(text.removesuffix(";"))
    except ValueError as error:
        raise BotsieveError(f"The log format cannot be read: {error}.") from error
    if directive == "LogFormat":
        return "".join(words[:1])
    return "".join(word for word in words[1:] if not word.startswith("escape="))


def _as_variable(directive: re.Match[str]) -> str:
    argument, letter = directive.groups()
    if letter == "i" and argument:
        return f"${{http_{re.sub(r'[^a-z0-9]', '_', argument.lower())}}}"
    if letter == "t" and argument:
        return "${time_local}"
    return _APACHE.get(letter, f"${{apache_{letter}}}")


def _shape(name: str, before: str) -> str:
    if name in _SHAPES:
        return _SHAPES[name]
    if before.endswith('"'):  # Traefik does not escape the quotation marks inside
        return f"{_QUOTED}|.*?"
    return ".*?" if name.startswith(_MAY_HOLD_SPACES) else r'\S*|[^"]*?'


def _literal(text: str) -> str:
    return re.sub(r"([!-/:-@\[-^`{-~])", r"\\\1", text)


# From the time on, a combined log. It may stop early, and have more fields in two places.
_COMBINED_REST = (
    rf' +\[(?P<time>[^\]]+)\] "(?P<request>{_QUOTED})" (?P<status>\d{{3}}|-) (?:\d+|-)'
    rf'(?:(?: [^"\s]+)* "(?P<referrer>{_QUOTED})" "(?P<user_agent>{_QUOTED})"'
    r'(?: "(?P<forwarded_for>[^"]*)")?(?:\s.*)?|\s+[^"\s].*|(?: "[^"]*")?\s*)$'
)

LOG_FORMATS = {
    "Traefik log": pattern_of(
        '$ip - $user_id [$time] "$request" $status $size "$referrer" "$user_agent" '
        '$count "$router" "$backend" ${duration}ms'
    ),
    "access log with the host second": (
        r"^\s*(?P<ip>[\d.]+|[\da-f]*:[\da-f:.]+) \S*[a-z]\.[a-z]\S*(?: -)? (?P<user_id>\S+)"
        + _COMBINED_REST
    ),
    # The first field, the connection's type, is absent from Classic Load Balancer logs.
    "load balancer log": (
        r"^(?:[a-z0-9]+ )?(?P<time>\d{4}-\d\d-\d\dT\S+) \S+ (?P<ip>\S+):\d+ \S+ \S+ \S+ \S+ "
        rf'(?P<status>\d{{3}}|-) \S+ \S+ \S+ "(?P<request>{_QUOTED})" "(?P<user_agent>{_QUOTED})"'
    ),
    # The virtual host is optional; some sites log the forwarded-for list as the address.
    "access log": (
        r"^\s*(?:\S*[^\s,] )??(?P<ip>[^\s,]+(?:, ?[^\s,]+)*) [\w-]+ (?P<user_id>\S.*?)"
        + _COMBINED_REST
    ),
    "HAProxy log": (
        r"^(?P<ip>\S+):\d+ \[(?P<time>[^\]]+)\] \S+ \S+/\S+ \S+ (?P<status>-?\d+) "
        r'[^"]*"(?P<request>[^"]*)'
    ),
    "Nginx Proxy Manager log": pattern_of(
        '[$time] $cache $upstream $status - $method $scheme $site "$url" [Client $ip] '
        '[Length $size] [Gzip $ratio] [Sent-to $server] "$user_agent" "$referrer"'
    ),
    "Nginx Proxy Manager log of redirects": pattern_of(
        '[$time] $status - $method $scheme $site "$url" [Client $ip] '
        '[Length $size] [Gzip $ratio] "$user_agent" "$referrer"'
    ),
}
"""A file is read by the one that fits most of its first lines, and of those by the first."""
