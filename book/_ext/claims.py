"""An IPython extension under which a false ``assert`` is noted, and the chapter runs on.

A chapter's asserts guard what its prose claims. A model may train a little differently on another
processor, and that must not stop a reader's build. The tests fail on the notes instead.
"""

import ast
import os
from typing import Any

NOTES = "HYBRIDLAB_FALSE_CLAIMS"  # the environment variable that names the file of notes


class _Soften(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        note = ast.parse(f"_note_false_claim({ast.unparse(node.test)!r})").body
        return ast.If(ast.UnaryOp(ast.Not(), node.test), note, [])


def _note(claim: str) -> None:
    with open(os.environ[NOTES], "a", encoding="utf-8") as file:
        print(claim, file=file)


def load_ipython_extension(shell: Any) -> None:
    shell.push({"_note_false_claim": _note})
    shell.ast_transformers.append(_Soften())
