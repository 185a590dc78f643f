"""Adapting the bundled truecaser."""

import gzip

import hf_truecase

from ..training.test_own_data import CONTRACT


def test_adapting_learns_the_text_and_keeps_english(cli, write, tmp_path):
    write("docs/a.md", "# THE TENANT\n\n" + "\n\n".join(CONTRACT))
    packed = write("more.txt.gz", gzip.compress(b"We met at zorbCon in May."))
    assert cli("adapt", tmp_path / "docs", packed, "-o", tmp_path / "own").status == 0
    texts = ["then the tenant shall call the landlord about quxpay.", "she flew from london to zorbcon."]
    expected = ["Then the Tenant shall call the Landlord about QuxPay.", "She flew from London to zorbCon."]
    assert (
        hf_truecase.truecase(texts, model=tmp_path / "own", backend="onnx") == expected != hf_truecase.truecase(texts)
    )
    assert hf_truecase.truecase(texts, model=tmp_path / "own", backend="torch") == expected

    assert hf_truecase.adapt(["We met at ZorbCON in May."], tmp_path / "own") == str(tmp_path / "own")
    assert hf_truecase.truecase(texts[1], model=tmp_path / "own") == "She flew from London to ZorbCON."
