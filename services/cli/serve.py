"""`cardspeak serve`."""

import os
from argparse import Namespace

from cardspeak.services.cli.terminal import OK

LAST_PORT = 65_535


def run(options: Namespace) -> int:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # Its own lines would not be JSON.
    from cardspeak.services.rpc.address import checked_address
    from cardspeak.services.rpc.server import serve

    address = checked_address(
        options.host, options.tls_cert, options.tls_key, behind_proxy=options.behind_tls_proxy
    )
    port, http_port = options.port, options.http_port
    if http_port is None:
        http_port = port + 1 if 0 < port < LAST_PORT else 0
    serve(options.store, address, port, http_port)
    return OK
