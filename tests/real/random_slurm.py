"""Seeded Slurm configurations: first the records, then one of the many ways to write them down."""

from dice import Dice

ACCOUNTS = ["acme", "Globex", "initech", "lab"]
GROUPS = ["staff", "Vision", "speech"]
QOS = ["normal", "High", "scavenge"]
FEATURES = ["a100", "A100", "ib", "nvlink", "rack:1"]
TRUE = ["YES", "yes", "True", "1", "up"]
FALSE = ["NO", "no", "false", "0", "Down"]
GRES = [
    "gpu",
    "gpu:2",
    "gpu:8",
    "gpu:0",
    "gpu:a100",
    "gpu:A100:4",
    "gpu:a100:2,gpu:v100:2",
    "gpu:1g.5gb:7",
    "gpu:a100_3g.20gb:2,gpu:a100:1",
    "gpu:3090",
    "GPU:2",
    "gpu:no_consume:2",
    "gpu:2,shard:8",
    "gpu:l4:1,shard:1K",
    "gpu:4,mps:400",
    "nic:2,gpu:h100:8",
    "bandwidth:lustre:no_consume:4M",
    '""',
]
# Each of these lines stops slurmctld.
FAULTS = [
    "MaxJobCount=",
    "MaxJobCount: 100",
    "MaxJobCount=100 MinJobAge=10",
    "  Include slurm.conf",
    "NodeName=bad[3-1]",
    "NodeName=bad[a-c]",
    "NodeName=bad[]",
    "NodeName=bad[1-4:2]",
    "NodeName=bad[1-2]-ib",
    "NodeName=twice\nNodeName=twice",
    "NodeName=cut1,\\\n  cut2",
    "PartitionName=twice\nPartitionName=twice",
    "PartitionName=bad Nodes=undefined",
    "PartitionName=bad AllowAccounts=a, b",
    "PartitionName=bad ExclusiveUser=on",
    "PartitionName=bad \\\n# a comment ends the record\n  Nodes=ALL Default=NO",
]


def is_include(line):
    return line.lower().startswith("include")


class Generator(Dice):
    def some(self, values, most=2):
        return ",".join(self.sample(values, self.randint(1, min(most, len(values)))))

    def pairs(self, choices, probability):
        pairs = [(key, self.choice(values)) for key, values in choices.items() if self.chance(probability)]
        if pairs and self.chance(0.1):
            key = self.choice(pairs)[0]
            pairs.append((key, self.choice(choices[key])))
        return self.sample(pairs, len(pairs))

    def hosts(self, prefix):
        """A list of hosts, and other lists that name some of them."""
        low = self.choice([0, 1, 7, 8, 97])
        high = low + self.randint(2, 5)
        width = self.choice([1, 1, 2, 3])
        first, second, last = (f"{number:0{width}}" for number in (low, low + 1, high))
        name = prefix + first
        return self.choice(
            [
                (prefix, [prefix]),
                (f"{prefix}[{first}-{last}]", [name, prefix + last, f"{prefix}[{second}-{high}]"]),
                (f"{prefix}[{first}-{high}]", [name, f"{prefix}[{first},{last}]"]),
                (f"{prefix}[{low}-00{high}]", [f"{prefix}{high}"]),
                (f"{prefix}[{first},{second}-{last},200]", [f"{prefix}[200,{first}]"]),
                (f"{prefix}[{first}-]", [name]),
                (f"{prefix}1,{prefix}01,,{prefix}-x,", [f"{prefix}01", f"{prefix}[1]", f"{prefix}-x"]),
                (f'"{name} {prefix}{last}"', [name]),
                (f"{prefix}[1-2]n[{first}-{last}]", [f"{prefix}2n{first}", f"{prefix}[1-2]n[{last}]"]),
                (f"{prefix}[1-2]r[1,3]n[{first}-{second}]", [f"{prefix}1r3n{second}"]),
            ]
        )

    def node_pairs(self, probability):
        choices = {
            "Gres": GRES,
            self.choice(["Feature", "Features"]): [self.some(FEATURES, 3), f'"{self.some(FEATURES)}"'],
        }
        others = {"CPUs": ["8", "010", "0x10"], "RealMemory": ["1000"], "State": ["UNKNOWN", "DRAIN", "FUTURE"]}
        return self.pairs(choices, probability) + self.pairs(others, 0.2)

    def partition_pairs(self, targets, probability):
        def gate(names):
            return [self.some(names), self.some(names), f'"{self.some(names)}"', "ALL", "all", f"ALL,{names[0]}"]

        gates = {
            "AllowAccounts": gate(ACCOUNTS),
            "DenyAccounts": [self.some(ACCOUNTS)],
            "AllowGroups": gate(GROUPS),
            "AllowQos": gate(QOS),
            "DenyQos": [self.some(QOS)],
            "ExclusiveUser": TRUE + FALSE,
            "OverSubscribe": ["NO", "EXCLUSIVE", "exclusive", "YES", "FORCE:2"],
            "PriorityTier": ["0", "2", "010", "0x10", "100"],
        }
        rare = {
            "Shared": ["NO", "EXCLUSIVE"],
            "Priority": ["5", "50"],
            "State": ["UP", "up", "DOWN", "Drain", "INACTIVE"],
            "RootOnly": TRUE + FALSE,
            "ReqResv": TRUE + FALSE,
            "Hidden": TRUE,
            "Default": TRUE + FALSE,
            "MaxTime": ["INFINITE", "1-00:00:00"],
        }
        nodes = {"Nodes": [self.some(targets, 3) for _ in range(6)] + ["ALL", "all", '""']}
        return self.pairs(nodes, probability) + self.pairs(gates, 0.25) + self.pairs(rare, 0.1)

    def records(self):
        """Lists of pairs, in the order of the file."""
        nodes, targets = [], []
        for prefix in self.sample(["n", "N", "gpu-", "dgx_a", "c.x", "t4g"], self.randint(1, 5)):
            names, parts = self.hosts(prefix)
            targets += parts + ([] if '"' in names else [names])
            if self.chance(0.3):
                nodes.append([("NodeName", self.any_case("DEFAULT")), *self.node_pairs(0.7)])
            nodes.append([("NodeName", names), *self.node_pairs(0.65)])
        sets = []
        for index in range(self.choice([0, 0, 1, 2])):
            choices = {"Nodes": [self.some(targets)], "Feature": [*FEATURES, "ib,nvlink"]}
            sets.append([("NodeSet", f"set{index}"), *(self.pairs(choices, 0.6) or [("Feature", "ib")])])
        targets += [record[0][1] for record in sets]
        partitions = []
        for name in self.sample(["main", "Main", "debug", "gpu", "long-runs", "p2"], self.randint(1, 5)):
            if self.chance(0.3):
                partitions.append([("PartitionName", self.any_case("DEFAULT")), *self.partition_pairs(targets, 0.4)])
            partitions.append([("PartitionName", name), *self.partition_pairs(targets, 0.9)])
        types = ["gpu,shard,mps,nic,bandwidth"] * 3 + ["gpu,shard", "gpu", "nic"]
        settings = [[("GresTypes", self.choice(types))] for _ in range(self.choice([0, 1, 1, 1, 1, 1, 1, 2]))]
        # Partitions find their nodes after everything is read, so the kinds of record may interleave.
        queues = [nodes, sets, partitions, settings, [[("SelectType", "select/cons_tres")]]]
        return [queue.pop(0) for queue in self.sample([q for q in queues for _ in q], sum(map(len, queues)))]

    def any_case(self, word):
        return self.choice([word, word, word, word.lower(), word.upper(), word.swapcase()])

    def pair_text(self, key, value):
        if '"' not in value and self.chance(0.08):
            value = f'"{value}"'
        elif self.chance(0.06):
            at = self.randrange(len(value))
            value = value[:at] + self.choice(["\\", "\\\n", "\\  # glued\n"]) + value[at:]
        return self.any_case(key) + self.choice(["="] * 20 + [" = ", "= ", "\t=", "+=", "-="]) + value

    def record_text(self, record):
        text = self.choice([""] * 6 + ["  ", "\t"]) + self.pair_text(*record[0])
        for pair in record[1:]:
            text += self.choice([" "] * 8 + ["\t", "   ", " \\\n", "\\\n  ", " \\ \n\t", " \\ # more\n"])
            text += self.pair_text(*pair)
        text += self.choice([""] * 6 + ["  ", " # Gres=gpu:9", "#State=DOWN", " # not continued \\"])
        return self.choice([""] * 6 + ["\n", "# NodeName=ghost\n", "  #PartitionName=ghost \\\n"]) + text

    def spread(self, lines, name, files):
        """Writes the lines to a file, with some runs of them moved to files that it includes."""
        while len(lines) > 1 and len(files) < 4 and self.chance(0.4):
            start = self.randrange(len(lines))
            end = self.randint(start, len(lines))
            # Up to 22.05, a relative path starts at the including file.
            path = self.choice(["", "conf.d/"]) + f"part{len(files)}" + self.choice([".conf", ".inc", ""])
            included = name[: name.rfind("/") + 1] + path
            if any(map(is_include, lines[start:end])):
                break
            files[included] = ""
            self.spread(lines[start:end], included, files)
            lines[start:end] = [self.any_case("Include") + self.choice([" ", "\t ", " ./"]) + path]
        # 22.05 reads past the end of an Include line that has no newline.
        text = "\n".join(lines) + ("" if self.chance(0.3) and not any(map(is_include, lines[-1:])) else "\n")
        files[name] = text.replace("\n", "\r\n") if self.chance(0.1) else text


def configuration(seed):
    """The text of each file. Every tenth seed gets a line that Slurm refuses."""
    draw = Generator(seed)
    lines = [draw.record_text(record) for record in draw.records()]
    if seed % 10 == 9:
        lines.insert(draw.randint(0, len(lines)), FAULTS[seed // 10 % len(FAULTS)])
    files = {}
    draw.spread(lines, "slurm.conf", files)
    files["slurm.conf"] = "ClusterName=c\nSlurmctldHost=ctl\n" + files["slurm.conf"]
    return files
