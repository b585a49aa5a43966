"""`cardspeak token`: issues, lists and revokes the service's tokens."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from cardspeak.formats.report.layout import Page
from cardspeak.formats.report.types import to_json
from cardspeak.projections.across.identity import name_before_id
from cardspeak.services.access.identity import Grant, Role
from cardspeak.services.cli.options import add_command, add_json, add_store
from cardspeak.services.cli.stores import open_store
from cardspeak.services.cli.terminal import show, warn
from cardspeak.services.store.errors import plain_errors

_COLUMNS = ("id", "role", "player", "player_id", "site", "label", "issued", "revoked")


def token_options(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(required=True, dest="verb")
    issue = add_command(verbs, "issue", "make a token and print it, once")
    option, roles = issue.add_argument, [role.value for role in Role]
    option("--role", required=True, choices=roles, type=str.lower, help="whom it is for")
    option("--player", default="", metavar="NAME", help="whose a player's token is")
    option("--player-id", metavar="ID", help="that player's id, if the site gives ids")
    option("--site", default="", metavar="NAME", help="the one site whose hands it is for")
    option("--all-sites", action="store_true", help="it is for every site's hands")
    option("--label", default="", metavar="TEXT", help="what the token is for")
    revoke = add_command(verbs, "revoke", "end a token at once, open streams included")
    revoke.add_argument("id", metavar="ID", help="the token's id, or the token")
    for verb in (issue, revoke, add_command(verbs, "list", "list the tokens, without secrets")):
        add_store(verb)
        add_json(verb)


def run_token(options: Namespace) -> None:
    page = Page(options.lang)
    with open_store(options, write=options.verb == "issue") as store, plain_errors(store.path):
        if options.verb == "issue":
            token = store.tokens.issue(
                options.role,
                player=options.player,
                player_id=options.player_id,
                site=options.site,
                all_sites=options.all_sites,
                label=options.label,
            )
            token_id = token.split("_")[1]
            show([to_json({"id": token_id, "token": token}) if options.json else token])
            warn(page.text("token.shown-once", id=token_id, path=store.path), options.lang)
            if options.player and not options.site:
                warn(page.text("token.no-site"), options.lang)
            if options.player_id is None and name_before_id(options.player):
                reader = store.tokens.reader(token)
                if reader and not reader.player_id:
                    warn(page.text("token.no-player-id"), options.lang)
        elif options.verb == "revoke":
            store.tokens.revoke(options.id)
            show([to_json({"revoked": True}) if options.json else page.text("token.is-revoked")])
        elif options.json:
            grants = store.tokens.grants()
            show(to_json(asdict(grant) | {"all_sites": grant.all_sites}) for grant in grants)
        else:
            header = [page.text(f"token.{name}") for name in _COLUMNS]
            page.table([header, *(_row(grant, page) for grant in store.tokens.grants())], indent=0)
            show(page.lines)


def _row(grant: Grant, page: Page) -> list[str]:
    site = page.text("token.all-sites") if grant.all_sites else grant.site
    cells = asdict(grant) | {"site": site}
    return [cells[name] or "" for name in _COLUMNS]
