class Projection:
    pass
