"""Tiny OpenStreetMap extracts, all of whose streets and buildings are invented. The towns around them are real."""

from click.testing import CliRunner

from stfilters.cli.build_gazetteer import build_gazetteer


class Extract:
    """Points are (lat, lon). A tag's key is written with "__" for ":"."""

    def __init__(self):
        self.nodes, self.ways, self.relations = [], [], []

    def node(self, point, **tags):
        self.nodes.append((point, tags))
        return len(self.nodes)

    def way(self, *points, **tags):
        numbers = {point: self.node(point) for point in dict.fromkeys(points)}
        self.ways.append(([numbers[point] for point in points], tags))
        return len(self.ways)

    def street(self, name, *points, **tags):
        return self.way(*points, name=name, **{"highway": "residential", **tags})

    def box(self, south, west, north, east, **tags):
        return self.way((south, west), (south, east), (north, east), (north, west), (south, west), **tags)

    def house(self, name, lat, lon, **tags):
        return self.box(lat, lon, lat + 0.0002, lon + 0.0002, name=name, building="yes", **tags)

    def boundary(self, name, *ways, level=8):
        tags = {"type": "boundary", "boundary": "administrative", "admin_level": str(level), "name": name}
        self.relations.append((ways, tags))

    def write(self, path):
        import osmium
        from osmium.osm.mutable import Node, Relation, Way

        def spelt(tags):
            return {key.replace("__", ":"): value for key, value in tags.items()}

        with osmium.SimpleWriter(str(path)) as writer:
            for number, ((lat, lon), tags) in enumerate(self.nodes, 1):
                writer.add_node(Node(id=number, location=(lon, lat), tags=spelt(tags)))
            for number, (nodes, tags) in enumerate(self.ways, 1):
                writer.add_way(Way(id=number, nodes=nodes, tags=spelt(tags)))
            for number, (ways, tags) in enumerate(self.relations, 1):
                writer.add_relation(Relation(id=number, members=[("w", way, "outer") for way in ways], tags=tags))
        return path


def build(*arguments):
    return CliRunner().invoke(build_gazetteer, list(map(str, arguments)))
