"""A folder of files for `apply`, and the texts that go in them."""

import shutil

FLOW = 'name = "f"\n[[steps]]\nname = "one"\nrun = "true"\n'
OWN = '[[schedules]]\nname = "own"\ndaily = "02:00"\nzone = "UTC"\nenv_file = "own.env"\n'
RULE = '[[rules]]\non = "failures"\nmail = "ops"\n'


def entry(name, more='command = "true"'):
    return f'[[schedules]]\nname = "{name}"\ncron = "@daily"\n{more}\n'


class Checkout:
    def __init__(self, cli, folder):
        self._cli = cli
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def copied_to(self, folder):
        return Checkout(self._cli, shutil.copytree(self.folder, folder))

    def apply(self, flags="--env staging", code=0, path=""):
        result = self._cli(f"apply --json {flags}", self.folder / path, code=code)
        return result.err if code > 1 else result.json

    def drift(self, flags="--env staging", cli=None):
        """By name: its state and, if it is changed, its fields in the store and in the file."""
        result = (cli or self._cli)(f"apply --check --json {flags}", self.folder, code=None)
        assert result.code == bool(result.json["drift"]), result.err
        return {
            each["name"]: {
                row["field"]: (row["before"], row["after"]) for row in each["differences"]
            }
            if each["state"] == "changed"
            else each["state"]
            for each in result.json["drift"]
        }
