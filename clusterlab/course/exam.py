def exam() -> None:
    raise NotImplementedError


def cards() -> None:
    raise NotImplementedError
