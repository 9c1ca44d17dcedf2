"""Every small change to a function's source, one at a time."""

import ast
import copy
from itertools import combinations

OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.MatMult, ast.Pow)
COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
# Functions that are easily taken for each other.
CONFUSED = [
    {"min", "max"},
    {"minimum", "maximum"},
    {"sum", "mean", "max", "min", "trace"},
    {"eye", "ones", "zeros"},
    {"log", "exp", "log2", "log1p"},
    {"sign", "abs"},
    {"outer", "dot"},
    {"solve", "matmul"},
]
# The order of their arguments makes no difference.
SYMMETRIC = {"min", "max", "np.minimum", "np.maximum"}


def changed(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def of_any_value(node, names, size_only):
    """Signs, factors, transposes, and another name or number instead."""
    text = ast.unparse(node)
    forms = ["0", "1"]
    if not size_only and text != "0":
        forms += ["-({})", "2 * ({})", "({}) + 1"]
    if isinstance(node, ast.Name):
        forms += sorted(names)
    if isinstance(node, ast.Name | ast.Call) and not size_only:
        # Unlike .T, .mT refuses a vector, which it would not change.
        forms.append("({}).mT")
    for form in forms:
        yield ast.parse(form.format(text), mode="eval").body


def of_a_call(node):
    args, keywords = node.args, node.keywords
    yield from args
    if isinstance(node.func, ast.Attribute):
        yield node.func.value
    for k in range(len(args)):
        yield changed(node, args=args[:k] + args[k + 1 :])
    for k in range(len(keywords)):
        yield changed(node, keywords=keywords[:k] + keywords[k + 1 :])
    if ast.unparse(node.func) not in SYMMETRIC:
        yield from (changed(node, args=new) for new in swaps(args))
    field = "id" if isinstance(node.func, ast.Name) else "attr"
    name = getattr(node.func, field)
    for group in (group for group in CONFUSED if name in group):
        for other in sorted(group):
            yield changed(node, func=changed(node.func, **{field: other}))


def swaps(items):
    for a, b in combinations(range(len(items)), 2):
        new = list(items)
        new[a], new[b] = new[b], new[a]
        yield new


def of_its_kind(node):
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right)
            yield from (changed(node, op=other()) for other in OPERATORS)
            if not isinstance(op, ast.Add | ast.Mult):
                yield changed(node, left=right, right=left)
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner):
            yield inner
        case ast.Subscript(value=inner):
            yield inner
        case ast.Compare():
            yield from (changed(node, ops=[other()]) for other in COMPARISONS)
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse, changed(node, body=orelse, orelse=body))
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from map(ast.Constant, (value - 1, value + 1))
        case ast.Call():
            yield from of_a_call(node)
        case ast.Tuple(elements):
            yield from (changed(node, elts=new) for new in swaps(elements))
        case ast.AugAssign(target, _, value):
            yield from (changed(node, op=other()) for other in OPERATORS)
            yield from (ast.Assign([target], value, lineno=0), ast.Pass())
        case ast.Assign() | ast.Expr():
            yield ast.Pass()


def places(node, names):
    """Yield each node's holder and key, and the names in its function."""
    if isinstance(node, ast.FunctionDef):
        names = {argument.arg for argument in node.args.args} | {
            name.id
            for statement in node.body
            if not isinstance(statement, ast.FunctionDef)
            for name in ast.walk(statement)
            if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
        }
    for field, value in ast.iter_fields(node):
        if field == "func":
            # The function's name is the call's to change.
            if isinstance(value, ast.Attribute):
                yield from places(value, names)
            continue
        holder = value if isinstance(value, list) else vars(node)
        for key in range(len(value)) if holder is value else [field]:
            if isinstance(holder[key], ast.AST):
                yield holder, key, names
                yield from places(holder[key], names)


def is_value(node):
    """Whether the node is a number or an array that the code reads."""
    return (
        isinstance(node, ast.expr)
        and not isinstance(node, ast.Tuple | ast.Compare)
        and not isinstance(getattr(node, "ctx", None), ast.Store)
        and not isinstance(getattr(node, "value", None), bool)
        and ast.unparse(node) not in ("np", "np.linalg")
    )


def read_for_size(tree):
    """Yield the nodes whose entries the code does not use."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("len"), [array]):
                yield array
            case ast.Attribute(array, "shape"):
                yield from (node, array)


def mutants(source):
    """Map each mutant's source to its changed line."""
    tree = ast.parse(source)
    original, found = ast.unparse(tree).splitlines(), {}
    sizes = set(read_for_size(tree))
    for holder, key, names in list(places(tree, set())):
        node = holder[key]
        replacements = list(of_its_kind(node))
        if is_value(node):
            replacements += of_any_value(node, names, node in sizes)
        for holder[key] in replacements:
            text = ast.unparse(tree)
            for old, new in zip(original, text.splitlines(), strict=True):
                if old != new:
                    gone = new.strip() == "pass"
                    found[text] = f"# {old.strip()}" if gone else new.strip()
        holder[key] = node
    return found
