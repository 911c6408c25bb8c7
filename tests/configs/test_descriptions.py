"""Every setting can be shown to a person with its own words."""

import importlib
import pkgutil

from adgaze import configs
from adgaze.configs.model import Model


def settings_models():
    for module in pkgutil.walk_packages(configs.__path__, f"{configs.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, type) and issubclass(value, Model) and value.__module__ == module.name:
                yield value


def test_each_setting_has_a_title_and_a_description():
    fields = {
        f"{model.__name__}.{name}": field
        for model in settings_models()
        for name, field in model.model_fields.items()
        # A tag says which model a table is, and has only the one value.
        if not (name in ("kind", "type", "source") and isinstance(field.default, str))
    }
    assert {"StudyConfig.title", "Rig.gaze", "Experience.place"} <= fields.keys()
    assert [name for name, field in fields.items() if not (field.title and field.description)] == []
