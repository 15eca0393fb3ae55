"""What would break a program written to an earlier AsyncAPI document."""

import re
from dataclasses import dataclass

from hypothesis import Phase, find, settings, strategies
from hypothesis.errors import NoSuchExample

PROSE = {"title", "description"}
STRUCTURE = {"type", "enum", "default", "properties", "required", "items", "additionalProperties"}
LOWER_BOUNDS = {"minimum", "exclusiveMinimum", "minLength", "minItems"}
UPPER_BOUNDS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems"}


def breaks(old, new):
    """A sentence for each change that users could not live with: as producers where hoopcast receives."""
    found = []
    for stem, channel in old["channels"].items():
        now = new["channels"].get(stem, {})
        if now.get("address") != channel["address"]:
            found.append(f"{channel['address']} is gone")
            continue
        users_write = old["operations"][stem]["action"] == "receive"
        check = Check(writer=old, reader=new) if users_write else Check(writer=new, reader=old)
        written, read = (side["channels"][stem]["messages"] for side in (check.writer, check.reader))
        for name, message in written.items():
            if name not in read:
                found.append(f"{name} cannot be read from {stem}")
                continue
            found += check.misfits(_key(message), _key(read[name]), f"the key of {name}")
            found += check.misfits(message["payload"], read[name]["payload"], name)
    after = new["components"]["schemas"]
    for name, schema in old["components"]["schemas"].items():
        # The types still fit when an optional field goes or its default changes, but the meaning does not.
        for field, was in schema.get("properties", {}).items() if name in after else ():
            if field not in after[name]["properties"]:
                found.append(f"{name}.{field} is gone")
            elif "default" in was and after[name]["properties"][field].get("default") != was["default"]:
                found.append(f"{name}.{field} has another default")
    return found


def _key(message):
    return message["bindings"]["kafka"]["key"]


@dataclass(frozen=True)
class Check:
    """Whether all that one document allows to be written is allowed by the other. Unknown fields are."""

    writer: dict
    reader: dict

    def misfits(self, written, read, path):
        for one in _choices(written, self.writer):
            kinds = (one.get("type"), "number") if one.get("type") == "integer" else (one.get("type"),)
            attempts = [
                list(self._misfits_within_type(one, other, path))
                for other in _choices(read, self.reader)
                if other.get("type") in kinds
            ]
            yield from min(attempts, key=len, default=[f"{path} may be of type {one.get('type')}"])

    def _misfits_within_type(self, written, read, path):
        yield from _values_out_of_bounds(written, read, path)
        for field in sorted(set(read.get("required", [])) - set(written.get("required", []))):
            yield f"{path}.{field} may be missing"
        for field, schema in written.get("properties", {}).items():
            if field in read.get("properties", {}):
                yield from self.misfits(schema, read["properties"][field], f"{path}.{field}")
        for members in ("items", "additionalProperties"):
            if members in read:
                yield from self.misfits(written.get(members, {}), read[members], f"{path}[]")


def _values_out_of_bounds(written, read, path):
    if "enum" in read:
        for value in written.get("enum", ["any string"]):
            if value not in read["enum"]:
                yield f"{path} may be {value}"
    for keyword in sorted(read.keys() - PROSE - STRUCTURE):
        if not _keeps_to(keyword, written.get(keyword), read[keyword]):
            yield f"{path} may not keep to {keyword} {read[keyword]}"


def _keeps_to(keyword, written, read):
    """A keyword that is not understood must stay as it is."""
    if written is not None and keyword in LOWER_BOUNDS:
        return written >= read
    if written is not None and keyword in UPPER_BOUNDS:
        return written <= read
    if written is not None and keyword == "pattern" and written != read:
        return not _refuses_some(read, written)
    return written == read


def _refuses_some(pattern, of_pattern):
    seeded = settings(derandomize=True, database=None, max_examples=200, phases=[Phase.generate])
    try:
        find(strategies.from_regex(of_pattern), lambda text: not re.search(pattern, text), settings=seeded)
    except NoSuchExample:
        return False
    return True


def _choices(schema, document):
    if "$ref" in schema:
        return _choices(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document)
    if "anyOf" in schema:
        return [choice for each in schema["anyOf"] for choice in _choices(each, document)]
    return [{"type": "string"} | schema if "enum" in schema else schema]
