"""Telegram Desktop's result.json: the export of one chat, or of a whole account.

The file is one object, of any size. Telegram indents it, and no JSON string holds a line break, so the messages can be
cut out by their indent as they arrive. An export that is written in any other way is parsed whole.
"""

import re
from collections.abc import Iterator
from itertools import chain

from stfilters.records import Record
from stfilters.stream import documents, fields
from stfilters.stream.platforms.post import Notice, Platform, lifted, platform_place, repost, time_of
from stfilters.stream.sources import MAX_LINE, Chunk, Item, Unreadable, numbered_chunks, too_long

_KEYS = frozenset({"messages", "chats", "left_chats", "chat", "text_entities", "date_unixtime"})

_CHAT_TYPE = r"(?:personal|bot)_chat|(?:private|public)_(?:group|supergroup|channel)|saved_messages|replies"
_CHAT_TYPE += "|verification_codes"
_SECTION = "personal_information|profile_pictures|stories|profile_music|contacts|frequent_contacts|other_data|sessions"
_SECTION += "|web_sessions|chats|left_chats"
_EXPORT = re.compile(
    rf"""(?:\xef\xbb\xbf)? \s* \{{ \r?\n [ \t]+ (?:
        (?: "name":[^\n]*\s+ )? "type":\ "(?:{_CHAT_TYPE})",\s+ "id":\ -?\d+,\s+ "messages":
        | "about":\ "[^\n]*Telegram[^\n]*\s+ "(?:{_SECTION})": )""".encode(),
    re.VERBOSE,
)
# Where a chat's messages start, with the list's indent and theirs, or else where the export ends.
_LANDMARK = re.compile(rb'\n(?:([ \t]+)"messages": \[\r?\n([ \t]+)(?=\{)|\})')
_CHAT_FIELD = re.compile(rb'\n[ \t]+("(?:name|type|id)": [^\n]*,)')
_OBJECT_START = re.compile(rb"\{(?=\r?\n)")
_CONTEXT = 4096  # Bytes that hold the start of an export, or all that a chat has above its messages.


def _members(export: Record) -> list[Record] | None:
    sections = [export[name] for name in ("chats", "left_chats") if type(export.get(name)) is dict]
    chats = [chat for section in sections for chat in section.get("list") or ()] or [export]
    if not any(
        type(chat.get("messages")) is list and re.fullmatch(_CHAT_TYPE, str(chat.get("type"))) for chat in chats
    ):
        return None
    messages: list[Record] = []
    for chat in chats:
        about = {"chat": {name: chat[name] for name in ("name", "type", "id") if name in chat}}
        messages += [about | message for message in chat.get("messages") or ()]
    return messages


def _read(message: Record) -> Record | None:
    kind, chat, text = message.get("type"), message.get("chat"), message.get("text")
    if type(chat) is not dict and type(message.get("text_entities")) is not list and type(text) is not list:
        return None
    if kind == "unsupported" or (kind == "service" and "action" in message):
        raise Notice("not a post: a service message")
    if kind != "message" or ("date" not in message and "date_unixtime" not in message):
        return None
    if type(text := message["text"]) is list:
        text = "".join([part if type(part) is str else part["text"] for part in text])
    post = lifted(
        message,
        # Each chat numbers its messages from 1.
        id=f"{chat['id']}/{message['id']}" if chat and "id" in chat else message.get("id"),
        text=text or (message.get("poll") or {}).get("question") or "",
        lang=None,
        # `date` is the time on the clock of whoever exported the chat, which says nothing of the author's zone.
        created_at=time_of(message.get("date_unixtime")) or message["date"],
    )
    if location := message.get("location_information"):
        post["geo"] = fields.geo(location)
        if name := message.get("place_name"):
            corners = [[location["longitude"], location["latitude"]]]
            post["platform_place"] = platform_place(name, "poi", None, corners)
    # The export has neither the id nor the time of what was forwarded.
    return repost(post, post | {"id": None, "created_at": None}) if message.get("forwarded_from") else post


def is_export(head: bytes) -> bool:
    return bool(_EXPORT.match(head))


def split_messages(blocks: Iterator[bytes]) -> Iterator[Chunk]:
    """Each message with its chat under `chat`, and then the objects of anything else that was joined to the file."""
    source = _Source(blocks)
    while is_export(source.ahead()):
        yield from _export(source)
    for numbers, items in documents.split_objects(chain([source.buffer], blocks)):
        yield Chunk([source.line - 1 + number for number in numbers], items)


class _Source:
    """What has arrived and is not used yet, and the line on which it starts."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.buffer = b""
        self.line = 1
        self._blocks = blocks

    def fill(self) -> bool:
        block = next(self._blocks, None)
        self.buffer += block or b""
        return block is not None

    def ahead(self) -> bytes:
        while len(self.buffer) < _CONTEXT and self.fill():
            pass
        return self.buffer

    def take(self, size: int) -> bytes:
        taken, self.buffer = self.buffer[:size], self.buffer[size:]
        self.line += taken.count(b"\n")
        return taken


def _export(source: _Source) -> Iterator[Chunk]:
    while True:
        while not (found := _LANDMARK.search(source.buffer)):
            source.take(max(len(source.buffer) - _CONTEXT, 0))
            if not source.fill():
                fault = Unreadable("the export is never closed; the file may be cut off", b"")
                source.take(len(source.buffer))
                yield Chunk([source.line], [fault])
                return
        above = source.take(found.end())
        if not found[1]:
            return
        chat = b"".join(_CHAT_FIELD.findall(_OBJECT_START.split(above[-_CONTEXT:])[-1])).removesuffix(b",")
        yield from _messages(source, b'{"chat":{%b},' % chat, b"\n%b}" % found[2], b"\n%b]" % found[1])


def _messages(source: _Source, opening: bytes, message_end: bytes, list_end: bytes) -> Iterator[Chunk]:
    while True:
        end = source.buffer.find(list_end)
        line = source.line
        *pieces, rest = (source.buffer if end < 0 else source.buffer[:end]).split(message_end)
        source.take((len(source.buffer) if end < 0 else end) - len(rest))
        found: list[tuple[int, Item]] = []
        for piece in pieces:
            gap, _, content = piece.partition(b"{")
            line += gap.count(b"\n")
            found.append((line, opening + content + b"}"))
            line += content.count(b"\n") + 1
        yield from numbered_chunks(found)
        if end >= 0 or len(rest) > MAX_LINE or not source.fill():
            if source.take(len(rest)).strip(b", \t\r\n"):
                fault = too_long(rest) if len(rest) > MAX_LINE else Unreadable("a message is never closed", rest)
                yield Chunk([line], [fault])
            return


PLATFORM = Platform("a message from Telegram", _KEYS, frozenset({"messages", "chats", "left_chats"}), _members, _read)
