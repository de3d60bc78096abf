"""XMLBIF: what a BIF file holds, as XML. In a table the variable itself changes fastest."""

import math
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from hybridlab.graphical.bayesian import BayesianNetwork


def from_xml(text: str) -> BayesianNetwork:
    """Read a network, or raise ValueError with what is wrong."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"the XML is damaged: {error}") from None
    states = {}
    for variable in root.iterfind("NETWORK/VARIABLE"):
        name = _one(variable, "NAME")
        if name in states or variable.get("TYPE", "nature") not in ("nature", "discrete"):
            raise ValueError(f"variable {name!r} is declared twice, or is a decision or a utility")
        states[name] = _all(variable, "OUTCOME")
    if not states:
        raise ValueError("this XML is not XMLBIF: it has no NETWORK with a VARIABLE")

    parents, tables = {}, {}
    for definition in root.iterfind("NETWORK/DEFINITION"):
        child, given = _one(definition, "FOR"), _all(definition, "GIVEN")
        if unknown := [name for name in (*given, child) if name not in states]:
            raise ValueError(f"variable {unknown[0]!r} is not declared")
        shape = [len(states[name]) for name in (*given, child)]
        entries = _one(definition, "TABLE").split()
        if child in tables or len(entries) != math.prod(shape):
            raise ValueError(f"variable {child!r} needs one TABLE, of {math.prod(shape)} numbers")
        parents[child], tables[child] = given, np.array(entries, dtype=float).reshape(shape)
    if missing := [name for name in states if name not in tables]:
        raise ValueError(f"variable {missing[0]!r} has no DEFINITION")
    return BayesianNetwork(parents, {name: tables[name] for name in states}, states=states)


def to_xml(network: BayesianNetwork) -> str:
    """Write a network, with every digit of every entry."""
    root = Element("BIF", VERSION="0.3")
    body = SubElement(root, "NETWORK")
    SubElement(body, "NAME").text = "network"
    for name, states in network.states.items():
        variable = SubElement(body, "VARIABLE", TYPE="nature")
        SubElement(variable, "NAME").text = str(name)
        for state in states:
            SubElement(variable, "OUTCOME").text = str(state)
    for name, table in network.tables.items():
        definition = SubElement(body, "DEFINITION")
        SubElement(definition, "FOR").text = str(name)
        for parent in table.variables[:-1]:
            SubElement(definition, "GIVEN").text = str(parent)
        SubElement(definition, "TABLE").text = " ".join(map(str, table.values.ravel().tolist()))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _all(element: Element, tag: str) -> list[str]:
    texts = [(child.text or "").strip() for child in element.iterfind(tag)]
    if any("\ufffd" in text for text in texts):
        raise ValueError("a name is not UTF-8 text; save the file as UTF-8")
    return texts


def _one(element: Element, tag: str) -> str:
    if len(texts := _all(element, tag)) != 1:
        raise ValueError(f"a {element.tag} needs one {tag}, not {len(texts)}")
    return texts[0]
