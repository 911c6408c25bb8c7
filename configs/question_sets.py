"""Ready-made questions. A list of questions names a set, alone or in a table with the keys to change."""

from typing import Any

from ..core.errors import suggest
from .model import as_list
from .texts import Texts

AGE_LIMITS = 1, 120
_NONE = "None of these"


def _sets() -> dict[str, list[dict[str, Any]]]:
    texts = Texts()
    youngest, oldest = AGE_LIMITS
    return {
        "demographics": [
            {
                "name": "age",
                "type": "number",
                "text": texts.age,
                "min": youngest,
                "max": oldest,
                "decimals": 0,
            },
            {"name": "gender", "type": "choice", "text": texts.gender, "options": list(texts.gender_options)},
        ],
        "unaided_recall": [
            {
                "name": "unaided_recall",
                "type": "text",
                "text": "Which brands do you remember seeing advertised in this session?\n"
                'Type them all, with commas between them, or type "none".',
                "final": True,
            }
        ],
        "aided_recall": [
            {
                "name": "aided_recall",
                "type": "several",
                "text": "Which of these brands did you see advertised in this session?",
                "shuffle": True,
            }
        ],
        "liking": [
            {
                "name": "liking",
                "type": "scale",
                "text": "How much did you like this advertisement?",
                "options": ["Not at all", "A little", "Moderately", "Quite a lot", "Very much"],
            }
        ],
        "purchase_intent": [
            {
                "name": "purchase_intent",
                "type": "scale",
                "text": "Would you buy this product?",
                "options": ["Definitely not", "Probably not", "Perhaps", "Probably", "Definitely"],
            }
        ],
    }


def ready_made() -> list[dict[str, Any]]:
    """Every question of every set, for someone to add and then complete."""
    questions = [question for listed in _sets().values() for question in listed]
    no_brands_yet = {"options": [_NONE], "exclusive": [_NONE]}
    return [one | no_brands_yet if one["name"] == "aided_recall" else one for one in questions]


def expand_set(item: Any, listed: list[Any]) -> list[Any]:
    """The tables of the questions that one item of a list stands for."""
    if isinstance(item, str):
        item = {"set": item}
    if not isinstance(item, dict) or "set" not in item:
        return [item]
    changes = dict(item)
    sets = _sets()
    name = str(changes.pop("set")).strip().lower().replace(" ", "_").replace("-", "_")
    if name not in sets:
        raise ValueError(f"there is no ready-made set '{item['set']}'. {suggest(name, sets)}")
    if name == "demographics":
        return _each_changed(name, sets[name], changes)
    (question,) = sets[name]
    if name.endswith("_recall"):
        brands = _brands(name, changes, listed)
        changes.pop("brands", None)
        if name == "unaided_recall":
            question["codes"] = brands
        else:
            none = changes.pop("none", _NONE)
            decoys = as_list(changes.pop("decoys", []))
            question |= {"options": [*brands, *decoys, none], "exclusive": [none]}
    return [question | changes]


def _each_changed(name: str, questions: list[dict[str, Any]], changes: dict[str, Any]) -> list[Any]:
    """In a set of several questions, the changes stand under each question's name."""
    names = [question["name"] for question in questions]
    for key, change in changes.items():
        if key not in names or not isinstance(change, dict):
            raise ValueError(
                f"the set '{name}' cannot take '{key}' like this. Change its questions "
                f'({", ".join(names)}) by name, as in {names[0]} = {{ text = "..." }}.'
            )
    return [question | changes.get(question["name"], {}) for question in questions]


def _brands(name: str, own: dict[str, Any], listed: list[Any]) -> dict[Any, Any]:
    """Each with its other spellings. A set that names none takes those of the other recall in its list."""
    for table in [own, *(item for item in listed if isinstance(item, dict) and "set" in item)]:
        brands = table.get("brands") or table.get("codes")
        if isinstance(brands, dict):
            return brands
        if brands:
            return {str(brand): [] for brand in as_list(brands)}
    raise ValueError(
        f'the set \'{name}\' needs the study\'s brands, as in {{ set = "{name}", brands = ["Velox"] }}.'
    )
