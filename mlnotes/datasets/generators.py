"""Seeded data whose truth is known."""

import numpy as np
from scipy.special import ndtri

from mlnotes._checks import check_count, check_share, check_weight
from mlnotes._typing import Array, Seed
from mlnotes.datasets.dataset import Dataset


def make_label_groups(
    n_samples: int = 400,
    n_features: int = 20,
    n_groups: int = 3,
    group_size: int = 4,
    *,
    noise: float = 0.5,
    flip: float = 0.02,
    random_state: Seed = None,
) -> tuple[Dataset, Array]:
    """Make labels that come in groups, and the S that describes them.

    A hidden topic drives each group. It is on in about 30% of the rows,
    where a noisy linear function of the features is high, and the labels of
    the group copy it.

    Parameters
    ----------
    n_samples, n_features, n_groups, group_size : int
        The sizes. There are ``n_groups * group_size`` labels.
    noise : float
        The noise in a topic, relative to the part that features explain.
    flip : float
        The probability that a label differs from its topic.
    random_state : int, Generator or None
        The seed.

    Returns
    -------
    data : Dataset
        The rows.
    S : ndarray of shape (c, c)
        The block-diagonal matrix, of rank ``n_groups``, that averages each
        group. With ``flip=0``, ``Y @ S`` equals ``Y``.

    Examples
    --------
    >>> data, S = make_label_groups(flip=0, random_state=0)
    >>> np.allclose(data.Y @ S, data.Y)
    True
    """
    check_count(n_samples, "n_samples")
    check_count(n_features, "n_features")
    check_count(n_groups, "n_groups")
    check_count(group_size, "group_size")
    check_weight(noise, "noise")
    check_share(flip, "flip", positive=False)
    rng = np.random.default_rng(random_state)
    X = rng.standard_normal((n_samples, n_features))
    directions = rng.standard_normal((n_features, n_groups))
    strength = X @ (directions / np.linalg.norm(directions, axis=0))
    strength += noise * rng.standard_normal(strength.shape)
    # 0.524 is the 70% quantile of the standard normal distribution.
    topics = strength > 0.524 * np.hypot(1, noise)
    Y = np.repeat(topics, group_size, axis=1)
    Y ^= rng.random(Y.shape) < flip
    data = Dataset(
        X=X,
        Y=Y.astype(int),
        label_names=[
            f"{g + 1}.{k + 1}"
            for g in range(n_groups)
            for k in range(group_size)
        ],
        feature_names=[f"x{j + 1}" for j in range(n_features)],
        name="label groups",
    )
    block = np.full((group_size, group_size), 1 / group_size)
    return data, np.kron(np.eye(n_groups), block)


def make_low_rank_labels(
    n_samples: int = 600,
    n_features: int = 30,
    n_labels: int = 40,
    *,
    rank: int = 3,
    frequency: float = 0.2,
    noise: float = 0.0,
    random_state: Seed = None,
) -> tuple[Dataset, Array]:
    """Make labels whose weights have a given rank, and return the weights.

    The features are standard normal. A label is present where its column of
    ``X @ W``, plus noise, is high. The lower the rank, the more one label
    tells about another's weights.

    Parameters
    ----------
    n_samples, n_features, n_labels : int
        The sizes.
    rank : int
        The rank of W, at most the number of features and of labels.
    frequency : float
        The probability that a label is present.
    noise : float
        The noise in a label's score, relative to the part that features
        explain.
    random_state : int, Generator or None
        The seed. W does not depend on ``n_samples``.

    Returns
    -------
    data : Dataset
        The rows.
    W : ndarray of shape (d, c)
        The weights, with columns of length 1.

    Examples
    --------
    >>> data, W = make_low_rank_labels(rank=3, random_state=0)
    >>> int(np.linalg.matrix_rank(W))
    3
    """
    check_count(n_samples, "n_samples")
    check_count(n_features, "n_features")
    check_count(n_labels, "n_labels")
    check_count(rank, "rank")
    check_share(frequency, "frequency")
    check_weight(noise, "noise")
    if rank > min(n_features, n_labels):
        raise ValueError(
            f"rank cannot exceed the {n_features} features or the {n_labels} "
            f"labels, got {rank}."
        )
    rng = np.random.default_rng(random_state)
    directions = rng.standard_normal((n_features, rank))
    W = directions @ rng.standard_normal((rank, n_labels))
    W /= np.linalg.norm(W, axis=0)
    X = rng.standard_normal((n_samples, n_features))
    scores = X @ W + noise * rng.standard_normal((n_samples, n_labels))
    Y = scores > ndtri(1 - frequency) * np.hypot(1, noise)
    data = Dataset(
        X=X,
        Y=Y.astype(int),
        label_names=[f"y{j + 1}" for j in range(n_labels)],
        feature_names=[f"x{j + 1}" for j in range(n_features)],
        name=f"labels of rank {rank}",
    )
    return data, W


# Digits that tend to share a picture, as objects share a scene.
_SCENES = ((0, 1, 2, 3), (3, 4, 5, 6), (6, 7, 8, 9))


def make_digit_pictures(
    n_samples: int = 600, *, fill: float = 0.75, random_state: Seed = None
) -> Dataset:
    """Compose 16 x 16 pictures of handwritten digits, labelled by digit.

    A picture shows one of three scenes: the digits 0 to 3, 3 to 6, or 6 to
    9, each in a corner of its own. Labels of one scene are thus correlated.
    ``X[i].reshape(16, 16)`` is picture i, with pixels from 0 to 1.

    Parameters
    ----------
    n_samples : int
        The number of pictures.
    fill : float
        The probability that a corner is drawn. One corner always is.
    random_state : int, Generator or None
        The seed.

    Examples
    --------
    >>> make_digit_pictures(50, random_state=0)
    Dataset('digit pictures': 50 rows, 256 features, 10 labels)
    """
    from sklearn.datasets import load_digits

    check_count(n_samples, "n_samples")
    check_share(fill, "fill", positive=False)
    rng = np.random.default_rng(random_state)
    digits = load_digits()
    drawings = [digits.images[digits.target == k] / 16 for k in range(10)]
    corners = np.zeros((n_samples, 4, 8, 8))
    Y = np.zeros((n_samples, 10), dtype=int)
    for i in range(n_samples):
        scene = _SCENES[rng.integers(len(_SCENES))]
        drawn = rng.random(4) < fill
        if not drawn.any():
            drawn[rng.integers(4)] = True
        for corner in np.flatnonzero(drawn):
            corners[i, corner] = rng.choice(drawings[scene[corner]])
            Y[i, scene[corner]] = 1
    pictures = corners.reshape(-1, 2, 2, 8, 8).transpose(0, 1, 3, 2, 4)
    return Dataset(
        X=pictures.reshape(n_samples, 256),
        Y=Y,
        label_names=[str(k) for k in range(10)],
        feature_names=[f"pixel{j}" for j in range(256)],
        name="digit pictures",
        citation=(
            "E. Alpaydin and C. Kaynak. Optical Recognition of Handwritten "
            "Digits. UCI Machine Learning Repository, 1998."
        ),
    )
