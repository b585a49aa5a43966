"""`cardspeak verify` of an evidence bundle. It says what is proved, and what is not."""

from typing import Any

from cardspeak.domain.phrases import say
from cardspeak.formats.report.layout import Page
from cardspeak.release import VERSION
from cardspeak.services.evidence.checkpoints import fingerprint
from cardspeak.services.investigate.bundle_format import verify_bundle


def report_bundle(document: object, trusted: str | None, page: Page) -> dict[str, Any]:
    checked = verify_bundle(document, trusted)
    bundle, derived, proved = checked.bundle, checked.derived, len(checked.proofs)
    claim, hands = bundle.claim, f"{checked.hands:,}"
    page.say("bundle.whole", digest=bundle.sha256, hands=hands)
    page.say("bundle.claims", rule=claim.rule, severity=say(f"severity.{claim.severity}"))
    # Other words than today's cannot be checked, so they are not shown as the finding.
    is_reworded = derived and claim.p_value is None and derived["message"] != claim.message
    page.add(derived["message"] if derived and is_reworded else claim.message, 2)
    cautions = []
    if derived is None:
        key = "bundle.other-release" if bundle.derivable else "bundle.not-derived"
        cautions.append(say(key, release=bundle.release, today=VERSION))
    elif is_reworded:
        page.say("bundle.derived")
        cautions.append(say("bundle.reworded", release=bundle.release))
    elif derived["message"] == claim.message:
        page.say("bundle.derived")
    else:
        page.say("bundle.derived-anew")
        page.add(derived["message"], 2)
    if claim.severity == "lead":
        cautions.append(say("bundle.only-a-lead"))
    signers = sorted({fingerprint(proof.checkpoint.key) for proof in checked.proofs.values()})
    if proved:
        page.say("bundle.proved", count=proved)
    for signer in signers:
        page.say(f"evidence.{'confirmed' if trusted else 'unconfirmed'}", signer=signer)
    if checked.unsigned or checked.has_terms:
        cautions.append(say("bundle.unsigned", count=f"{checked.unsigned:,}"))
    if checked.other_rules:
        cautions.append(say("bundle.other-rules"))
    cautions.append(say("bundle.not-complete"))
    for caution in cautions:
        page.add(page.word(caution))
    return {
        "verified": derived is not None,
        "sha256": bundle.sha256,
        "finding": bundle.finding,
        "derived": derived is not None,
        "derived_finding": derived,
        "hands": checked.hands,
        "proved": [*checked.proofs],
        "unsigned": checked.unsigned,
        "signers": signers,
        "signer_confirmed": trusted is not None,
        "cautions": [*map(page.word, cautions)],
    }
