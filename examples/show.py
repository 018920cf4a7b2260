"""Print a file of annotated posts or of templates for people to read: python show.py FILE"""

import json
import sys
from pathlib import Path


def meaning(span):
    if place := span.get("place"):
        where = ", ".join(filter(None, [place["name"], place["country"], place["nuts"]]))
        return f"{where} ({place['lat']:.2f}, {place['lon']:.2f})"
    return span.get("value") or span.get("class") or ""


def show_post(post):
    print(f"{post['created_at']} [{post['lang']}] {post['text']}")
    for span in post.get("spans", []):
        print(f"    {span['label']:<15} {span['text']:<22} {meaning(span)}".rstrip())


def show_template(template):
    print(f"event {template['event_id']}")
    for slot, value in template["slots"].items():
        posts = ", ".join(template["evidence"][slot]["posts"])
        print(f"    {slot:<20} {json.dumps(value, ensure_ascii=False):<17} from posts {posts}")


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    for line in Path(sys.argv[1]).read_bytes().splitlines():
        record = json.loads(line)
        (show_template if "slots" in record else show_post)(record)
