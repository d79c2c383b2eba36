class Suggester:
    def __init__(self, *a):
        pass

    def suggest(self, o):
        return []
