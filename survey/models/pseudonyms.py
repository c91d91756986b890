import secrets

COLOURS = (
    "Amber Azure Bronze Cobalt Copper Coral Crimson Ebony Emerald Golden Hazel Indigo Ivory Jade Lilac "
    "Maroon Ochre Olive Pearl Plum Ruby Russet Saffron Sage Scarlet Sepia Silver Slate Teal Umber Violet"
)
ANIMALS = (
    "Badger Bison Crane Curlew Falcon Finch Fox Gecko Hare Heron Ibis Jackdaw Kestrel Lark Lemur Lynx "
    "Magpie Marten Moth Newt Orca Osprey Otter Owl Panda Plover Puffin Raven Seal Swift Tapir Wren"
)


def new_pseudonym() -> str:
    """Random, so that it says nothing about the account."""
    return (
        f"{secrets.choice(COLOURS.split())} {secrets.choice(ANIMALS.split())} {secrets.randbelow(990) + 10}"
    )
