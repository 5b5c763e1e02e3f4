"""The readers' networks. They see token ids and know nothing of strings."""

from collections.abc import Callable

from coattend.model.config import Architecture
from coattend.model.networks.dcn import DcnLinear, DcnLstm, DcnMlp
from coattend.model.networks.dcn_dynamic import DcnDynamic
from coattend.model.networks.dcn_minilm import DcnMiniLm
from coattend.model.networks.match_lstm import MatchLstmLinear, MatchLstmPointer
from coattend.model.networks.network import Network

NETWORKS: dict[str, Callable[[Architecture], Network]] = {
    "dcn-minilm": DcnMiniLm,
    "dcn-linear": DcnLinear,
    "dcn-mlp": DcnMlp,
    "dcn-lstm": DcnLstm,
    "dcn-dynamic": DcnDynamic,
    "match-lstm-linear": MatchLstmLinear,
    "match-lstm": MatchLstmPointer,
}


def build_network(architecture: Architecture) -> Network:
    return NETWORKS[architecture.network](architecture)
