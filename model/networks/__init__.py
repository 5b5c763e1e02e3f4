"""The readers' networks. They see token ids and know nothing of strings."""

from collections.abc import Callable

from coattend.model.networks.network import Network
from coattend.model.networks.recurrent.dcn import DcnLinear, DcnLstm, DcnMlp
from coattend.model.networks.recurrent.dcn_dynamic import DcnDynamic
from coattend.model.networks.recurrent.match_lstm import MatchLstmLinear, MatchLstmPointer
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.store.config import Architecture

NETWORKS: dict[str, Callable[[Architecture], Network]] = {
    "dcn-roberta": DcnTransformer,
    "dcn-minilm": DcnTransformer,
    "scout": DcnTransformer,
    "dcn-linear": DcnLinear,
    "dcn-mlp": DcnMlp,
    "dcn-lstm": DcnLstm,
    "dcn-dynamic": DcnDynamic,
    "match-lstm-linear": MatchLstmLinear,
    "match-lstm": MatchLstmPointer,
}


def build_network(architecture: Architecture) -> Network:
    return NETWORKS[architecture.network](architecture)
