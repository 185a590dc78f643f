"""Names and addresses from public lists that no model was trained on, cased by the product and by its peers."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import MISSING, dataclass
from pathlib import Path

import yaml

import hf_truecase
from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_json_object


@dataclass
class RecordArguments:
    people: str = option(MISSING, "The data folder of openstates/people: legislators, with their offices.")
    addresses: str = option(MISSING, "addresses-us-all.json of EthanRBrown/rrad, a sample of OpenAddresses.")
    split: str = option("test", "The two share no name and no street.", choices=["dev", "test"])
    size: int = option(1000, "Records in each set. Half of the addresses are offices.")
    model: str = option("truecaser-en", "The truecaser.")
    show_errors: bool = option(False, "List the records that it gets wrong.")


def draw(records: Iterable[str], split: str, size: int) -> list[str]:
    """Records that differ only in their numbers or their order of words count as one."""
    by_key = {}
    for record in sorted(records):
        if not record.isupper() and not record.islower():
            by_key[zlib.crc32(" ".join(sorted(re.findall(r"[^\W\d]+", record.lower()))).encode())] = record
    return [record for key, record in sorted(by_key.items()) if key % 2 == (split == "test")][:size]


def _people(folder: str) -> Iterator[tuple[str, list[str]]]:
    """Each one's name, in either order, and addresses."""
    for index, file in enumerate(sorted(Path(folder).glob("*/legislature/*.yml"))):
        person = yaml.load(file.read_bytes(), yaml.CSafeLoader)
        name, family = person["name"], person.get("family_name")
        if index % 2 and name.endswith(f" {family}"):
            name = f"{family}, {name.removesuffix(f' {family}')}"
        yield name, [office["address"] for office in person.get("offices", ()) if office.get("address")]


def _homes(path: str) -> Iterator[str]:
    for home in read_json_object(path)["addresses"]:
        parts = home["address1"], home.get("address2"), home.get("city"), f"{home['state']} {home['postalCode']}"
        yield ", ".join(filter(None, parts))


def _peers() -> dict[str, Callable[[str], str]]:
    from nameparser import parse
    from titlecase import titlecase

    def by_nameparser(text: str) -> str:
        """It drops some marks, so each word takes the case that it has in the result."""
        name = " ".join(token.text for token in parse(text).capitalized().tokens)
        spellings = {word.lower(): word for word in re.findall(r"\w+", name)}
        return re.sub(r"\w+", lambda word: spellings.get(word[0].lower(), word[0].title()), text)

    return {"titlecase": titlecase, "nameparser": by_nameparser}


def score_records(arguments: RecordArguments) -> None:
    """Score the styles `name` and `address`, beside `titlecase` and `nameparser`."""
    people, split, size = list(_people(arguments.people)), arguments.split, arguments.size
    offices = draw((address for _, own in people for address in own), split, size // 2)
    sets = {
        "name": draw((name for name, _ in people), split, size),
        "address": offices + draw(_homes(arguments.addresses), split, size - len(offices)),
    }
    for style, records in sets.items():
        ours = hf_truecase.Truecaser.from_pretrained(arguments.model, style=style)
        for name, restore in {"hf-truecase": ours, **_peers()}.items():
            wrong = [(cased, record) for record in records if (cased := restore(record.upper())) != record]  # type: ignore[operator]
            print(f"{style}, {name}: {1 - len(wrong) / len(records):.1%} of {len(records):,} wholly right")
            for cased, record in wrong if arguments.show_errors and restore is ours else ():
                print(f"    {cased}  |  {record}")
