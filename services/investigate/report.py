"""An investigation as one page of HTML, with no script and nothing to fetch."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input.records import CardspeakError
from cardspeak.formats.report.audit import cite
from cardspeak.formats.report.game_names import game_name
from cardspeak.formats.report.layout import Page, escape_controls
from cardspeak.release import EDITION, VERSION
from cardspeak.services.evidence import documents
from cardspeak.services.evidence.checkpoints import Checkpoint, fingerprint
from cardspeak.services.evidence.signer import Signer
from cardspeak.services.investigate import ledgers, plots
from cardspeak.services.investigate.conclusion import headline_of, period_of, sentences_on
from cardspeak.services.investigate.cover import Cover
from cardspeak.services.investigate.frauds import name_of
from cardspeak.services.investigate.money import excess_name
from cardspeak.services.investigate.result import Investigation, ring_in_words
from cardspeak.services.investigate.ring_picture import draw_flows
from cardspeak.services.investigate.summary import figures_of, place_of, ring_total
from cardspeak.services.store.catalogue import SHORT_ID
from cardspeak.services.store.errors import plain_errors

HEADING = "<!doctype html><!-- cardspeak investigation"  # How every report begins.
MOST_ROWS = 500  # The most rows shown for one rule's violations, or for the gaps.


def seal(signer: Signer) -> Checkpoint | Phrase:
    """Signs a checkpoint, or says why it cannot. Call it last, so that it covers the hands read."""
    try:
        with plain_errors(""):
            return signer.checkpoint()
    except CardspeakError as error:
        return say("inquiry.no-checkpoint", cause=error.says)


def html_report(
    found: Investigation,
    checkpoints: Sequence[Checkpoint | Phrase],
    language: str,
    cover: Cover | None = None,
) -> Iterator[str]:
    """Yields the report in pieces. `checkpoints` has each store's, or else why it has none."""
    page = Page(language)
    templates = Environment(
        loader=PackageLoader("cardspeak.services.investigate"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_text,
    )
    templates.globals.update(
        text=page.text,
        word=page.word,
        title=lambda says: _capitalised(page.word(says)),
        rule_name=lambda rule: _capitalised(page.word(name_of(rule))),
        cite=lambda cites: cite(page, cites),
        draw=lambda plot: plots.draw(plot, page.word),
        draw_flows=lambda flows: draw_flows(flows, page.text("ring.outsiders")),
        game_name=lambda listed: page.word(game_name(listed)),
        verdict_name=lambda verdict: page.text(f"verdict.{verdict}"),
        excess_name=partial(excess_name, page),
        figure=plots.figure,
        figures_of=figures_of,
        frame=plots,
        ledgers=ledgers,
        place_of=place_of,
        ring_in_words=ring_in_words,
        ring_total=ring_total,
        # Only a stored hand can be looked up by its id.
        short_id=0 if found.has_files else SHORT_ID,
        fingerprint=fingerprint,
        document=lambda checkpoint: documents.write(checkpoint).splitlines(),
        cover=cover or Cover(),
    )
    return templates.get_template("report.html").generate(
        found=found,
        language=language,
        version=VERSION,
        edition=EDITION,
        now=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        headline=headline_of(found),
        sentences=list(sentences_on(found)),
        period=page.word(period_of(found)),
        frauds={each.rule: each for each in found.frauds},
        differences=list(islice((each for each in found.violations if each.amount), MOST_ROWS)),
        most_rows=MOST_ROWS,
        checkpoints=[each for each in checkpoints if isinstance(each, Checkpoint)],
        unsigned=[each for each in checkpoints if isinstance(each, Phrase)],
    )


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _as_text(value: object) -> object:
    """Formats each value that the template prints. Markup, a subclass of str, is left alone."""
    if isinstance(value, Decimal):
        return f"{value:,f}"
    return escape_controls(value) if type(value) is str else value
