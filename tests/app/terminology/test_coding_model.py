import resources
from app.terminology.index import coding_model
from inference.coding.model import CodingModel
from inference.pack import Pack


def test_a_copy_of_the_pack_shares_the_model_that_coding_has_loaded(tmp_path):
    loaded = coding_model()
    assert CodingModel.of(Pack(tmp_path, Pack.open(resources.PACK).manifest)) is loaded
