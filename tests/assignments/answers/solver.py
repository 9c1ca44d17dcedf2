"""Assignment 2, right, but by CVXPY through a helper."""

import cvxpy as algebra


def helper(shape, cost):
    Z = algebra.Variable(shape)
    algebra.Problem(algebra.Minimize(cost(Z))).solve(solver="CLARABEL")
    return Z.value


def tilted(E, up, down):
    return algebra.sum(up * algebra.pos(E) + down * algebra.neg(E))


def prox(A, penalty):
    return helper(
        A.shape, lambda Z: penalty(Z) + algebra.sum_squares(Z - A) / 2
    )


def tilted_threshold(A, up, down):
    return prox(A, lambda Z: tilted(Z, up, down))


def shrink_squared(A, tau):
    return prox(A, lambda Z: tau * algebra.normNuc(Z) ** 2 / 2)


def split_tilted(A, up, down, tol=1e-5, max_iter=5000):
    Z = helper(A.shape, lambda Z: algebra.normNuc(Z) + tilted(A - Z, up, down))
    return Z, A - Z
