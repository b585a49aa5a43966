"""The public checks of the service's proofs, for whoever keeps checkpoints without the store."""

from cardspeak.domain.merkle import leaf_hash, proves_consistency, proves_inclusion

__all__ = ["leaf_hash", "proves_consistency", "proves_inclusion"]
