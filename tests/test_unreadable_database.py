from support import manifest


def test_two_databases_that_cannot_be_read_are_no_agreement(bundle):
    source = "def spoil():\n    open('app.db', 'w').write('not a database, ' * 99)\n"
    text = manifest('call = "a.py:spoil"', more='[database]\nengine = "sqlite"')
    bundle.write({"legacy/a.py": source, "modern/a.py": source, "modernize.toml": text})
    bundle.verify().refuses("unreadable database", code=3)
