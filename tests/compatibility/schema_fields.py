"""Flattens an OpenAPI document into the names that a client can depend on."""


def iter_field_paths(schema, components, prefix="", visited=()):
    """Yield the dotted property paths of `schema`.

    Discriminated unions are skipped, because `list_public_names` lists each variant once.
    """
    if reference := schema.get("$ref"):
        name = reference.rpartition("/")[2]
        if name not in visited:
            yield from iter_field_paths(components[name], components, prefix, (*visited, name))
        return
    if "discriminator" in schema:
        return
    for variant in [*schema.get("anyOf", ()), *schema.get("oneOf", ())]:
        yield from iter_field_paths(variant, components, prefix, visited)
    for key in "items", "additionalProperties":
        if isinstance(schema.get(key), dict):
            yield from iter_field_paths(schema[key], components, prefix, visited)
    for name, child in schema.get("properties", {}).items():
        yield prefix + name
        yield from iter_field_paths(child, components, f"{prefix}{name}.", visited)


def list_public_names(document):
    """Map each route, and each variant of a spec's unions, to its parameters and JSON fields."""
    components, names = document["components"]["schemas"], {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            fields = {f"parameter {parameter['name']}" for parameter in operation.get("parameters", ())}
            for part, body in {"request": operation.get("requestBody", {}), **operation["responses"]}.items():
                fields.add(part)
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                fields.update(iter_field_paths(schema, components, f"{part} "))
            names[f"{method.upper()} {path}"] = fields
    for schema in components.values():
        for tag in "kind", "name", "type":
            if value := schema.get("properties", {}).get(tag, {}).get("const"):
                names.setdefault(f"{tag}={value}", set()).update(iter_field_paths(schema, components))
    return {key: sorted(fields) for key, fields in sorted(names.items())}
