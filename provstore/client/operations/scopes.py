class Scopes:
    pass
