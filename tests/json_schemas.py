"""The validators of the files in schemas/."""

import json
from functools import cache

from jsonschema.validators import validator_for
from support import ROOT


@cache
def validator(name):
    schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
    draft = validator_for(schema)
    draft.check_schema(schema)
    return draft(schema)
