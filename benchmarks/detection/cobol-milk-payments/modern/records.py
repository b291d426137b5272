"""The fixed-length records of the two files."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path


@dataclass
class Farm:
    number: int
    herd: str
    quota: int
    supplied: int
    strikes: int
    last_ticket: int
    owed: Decimal


@dataclass(frozen=True)
class Pickup:
    farm: int
    ticket: int
    litres: int
    fat: Decimal
    cells: int
    celsius: Decimal
    lab: str


def records(path: Path, length: int) -> list[str]:
    text = path.read_text("latin-1")
    return [text[start : start + length] for start in range(0, len(text), length)]


def read_farms(path: Path) -> list[Farm]:
    return [
        Farm(
            number=int(record[:6]),
            herd=record[6],
            quota=int(record[7:13]),
            supplied=int(record[13:19]),
            strikes=int(record[19]),
            last_ticket=int(record[20:27]),
            owed=Decimal(record[27:]) / 100,
        )
        for record in records(path, 36)
    ]


def write_farms(path: Path, farms: list[Farm]) -> None:
    with path.open("w", encoding="latin-1") as file:
        for farm in farms:
            file.write(f"{farm.number:06}{farm.herd}{farm.quota:06}{farm.supplied:06}{farm.strikes}")
            file.write(f"{farm.last_ticket:07}{int(farm.owed * 100):+09}")


def read_pickups(path: Path) -> list[Pickup]:
    return [
        Pickup(
            farm=int(record[:6]),
            ticket=int(record[6:13]),
            litres=int(record[13:18]),
            fat=Decimal(record[18:21]) / 100,
            cells=int(record[21:24]),
            celsius=Decimal(record[24:28]) / 10,
            lab=record[28:],
        )
        for record in records(path, 32)
    ]
