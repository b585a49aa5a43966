"""The service's queries for checkpoints, proofs and a hand's evidence."""

from cardspeak.services.access.identity import Role
from cardspeak.services.commands import permissions
from cardspeak.services.commands.errors import Reason, rejected
from cardspeak.services.commands.queries import view_of
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.evidence import documents
from cardspeak.services.evidence.checkpoints import fingerprint
from cardspeak.services.evidence.errors import evidence_error
from cardspeak.services.evidence.exhibit import reader_of, write_evidence
from cardspeak.services.evidence.signer import Signer
from cardspeak.services.store.application import HandHistory
from cardspeak.v1 import service_pb2 as pb


def get_checkpoint(signer: Signer, _: ServiceCall) -> pb.GetCheckpointResponse:
    signed = signer.checkpoint()
    return pb.GetCheckpointResponse(
        number=signed.number,
        size=signed.size,
        root=bytes.fromhex(signed.root),
        signer=fingerprint(signed.key),
        json=documents.write(signed),
    )


def get_inclusion_proof(signer: Signer, call: ServiceCall) -> pb.GetInclusionProofResponse:
    request: pb.GetInclusionProofRequest = call.request
    _check_in_tree(request.position, request.size, signer, least=1)
    event_hash, path = signer.inclusion(request.position, request.size)
    return pb.GetInclusionProofResponse(event_hash=event_hash, path=path)


def get_consistency_proof(signer: Signer, call: ServiceCall) -> pb.GetConsistencyProofResponse:
    request: pb.GetConsistencyProofRequest = call.request
    _check_in_tree(request.old_size, request.size, signer, least=0)
    return pb.GetConsistencyProofResponse(path=signer.consistency(request.old_size, request.size))


def get_evidence(signer: Signer, history: HandHistory, call: ServiceCall) -> pb.GetEvidenceResponse:
    request: pb.GetEvidenceRequest = call.request
    view = view_of(history, request.hand_id, call.reader)
    if request.player or request.public:
        if request.player:  # Only an auditor may take a player's viewpoint.
            permissions.check_role(call.reader, [Role.AUDITOR])
        reader = reader_of(view.opening, None if request.public else request.player)
        view = view.as_seen_by(reader)
    return pb.GetEvidenceResponse(json=write_evidence(signer, view))


def _check_in_tree(position: int, size: int, signer: Signer, *, least: int) -> None:
    signed = signer.checkpoint(0).size
    if size > signed:
        raise rejected(Reason.NO_SUCH_POSITION, position=size, last=signed)
    if not least <= position <= size:
        raise evidence_error("outside-the-tree", position=position, size=size)
