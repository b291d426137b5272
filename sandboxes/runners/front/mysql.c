/* MySQL's protocol. A packet is three bytes of length, one of sequence, and its content. */
#include "front.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HEAD = 4, FIXED_PART_OF_A_LOGIN = 32, LONGEST_PACKET = 0xffffff };
enum { INIT_DB = 2, QUERY = 3, CHANGE_USER = 0x11, PREPARE = 0x16 };
enum {
    WITH_DB = 8, COMPRESS = 0x20, PROTOCOL_41 = 0x200, TLS = 0x800, COUNTED_PASSWORD = 0x8000, WITH_PLUGIN = 1 << 19,
    WITH_ATTRIBUTES = 1 << 20,
};
enum { DATABASE_DENIED = 1044, TABLE_DENIED = 1142, NO_SUCH_TABLE = 1146 };

typedef struct { const char *at, *end; } Cursor;

static bool read_packet(int fd, Bytes *packet) {
    unsigned char head[HEAD];
    if (!read_all(fd, head, HEAD)) return false;
    size_t size = head[0] | head[1] << 8 | head[2] << 16;
    free(packet->data);
    if (!(packet->data = malloc(packet->size = HEAD + size))) return false;
    memcpy(packet->data, head, HEAD);
    return read_all(fd, packet->data + HEAD, size);
}

static Cursor content(Bytes packet, size_t skipped) {
    return (Cursor){(char *)packet.data + HEAD + skipped, (char *)packet.data + packet.size};
}

static void skip(Cursor *rest, size_t size) {
    rest->at += size < (size_t)(rest->end - rest->at) ? size : (size_t)(rest->end - rest->at);
}

static Cursor take_text(Cursor *rest) {
    Cursor text = {rest->at, rest->at + strnlen(rest->at, rest->end - rest->at)};
    skip(rest, text.end - text.at + 1);
    return text;
}

static void replace_user(Cursor *rest, uint32_t flags, Bytes *out) {
    take_text(rest);
    if (!(flags & COUNTED_PASSWORD)) take_text(rest);
    else if (rest->at < rest->end) skip(rest, 1 + (unsigned char)*rest->at);
    append(out, "app\0", 5); /* With an empty password. */
}

static void replace_database(Cursor asked, Bytes *out) {
    static const char catalog[] = "information_schema";
    char name[NAME_BYTES] = "";
    size_t size = asked.end - asked.at;
    if (size == strlen(catalog) && !strncasecmp(asked.at, catalog, size)) strcpy(name, catalog);
    else if (size) lead_to_the_database(asked.at, size, name);
    append(out, name, strlen(name));
}

static void end_login(uint32_t flags, Bytes *out) {
    if (flags & WITH_PLUGIN) append(out, "mysql_native_password", sizeof "mysql_native_password");
    if (flags & WITH_ATTRIBUTES) append(out, "", 1);
}

static void put_in_place(Bytes *packet, Bytes other) {
    for (int i = 0; i < 3; i++) other.data[i] = (other.size - HEAD) >> 8 * i;
    free(packet->data);
    *packet = other;
}

static void rewrite_login(Bytes *packet, uint32_t flags) {
    Bytes out = {0};
    Cursor rest = content(*packet, FIXED_PART_OF_A_LOGIN);
    append(&out, packet->data, HEAD + FIXED_PART_OF_A_LOGIN);
    replace_user(&rest, flags, &out);
    if (flags & WITH_DB) replace_database(take_text(&rest), &out), append(&out, "", 1);
    end_login(flags, &out);
    put_in_place(packet, out);
}

static void rewrite_command(Bytes *packet, uint32_t flags) {
    Bytes out = {0};
    Cursor rest = content(*packet, 1);
    append(&out, packet->data, HEAD + 1);
    if (packet->data[HEAD] == INIT_DB) {
        replace_database(rest, &out);
    } else {
        replace_user(&rest, flags, &out);
        replace_database(take_text(&rest), &out);
        append(&out, "", 1);
        if (rest.end - rest.at >= 2) append(&out, rest.at, 2), end_login(flags, &out); /* The character set. */
    }
    put_in_place(packet, out);
}

static bool take_word(Cursor *rest, const char *word) {
    size_t size = strlen(word);
    while (rest->at < rest->end && isspace((unsigned char)*rest->at)) rest->at++;
    if ((size_t)(rest->end - rest->at) < size || strncasecmp(rest->at, word, size)) return false;
    rest->at += size;
    return true;
}

/* Whether it is surely one statement that changes no table, unless through a stored function or a sequence. */
static bool only_reads(Cursor sql) {
    static const char *const reading[] = {"SELECT", "SHOW", "DESC", "START", "BEGIN", "COMMIT", "ROLLBACK", "USE"};
    while (sql.at < sql.end && (sql.end[-1] == ';' || isspace((unsigned char)sql.end[-1]))) sql.end--;
    if (memchr(sql.at, ';', sql.end - sql.at)) return false;
    for (size_t i = 0; i < sizeof reading / sizeof *reading; i++)
        if (take_word(&sql, reading[i])) return true;
    if (!take_word(&sql, "SET")) return false;
    for (; sql.at < sql.end; skip(&sql, 1))
        if (take_word(&sql, "STATEMENT") || take_word(&sql, "PASSWORD")) return false;
    return true;
}

static void look_at_command(Bytes *packet, uint32_t flags) {
    int command = packet->data[HEAD];
    if (command == INIT_DB || command == CHANGE_USER) rewrite_command(packet, flags);
    if (command != QUERY && command != PREPARE) return;
    if (packet->size == HEAD + LONGEST_PACKET) note_anything_written();
    else if (!only_reads(content(*packet, 1))) note_written(packet->data + HEAD + 1, packet->size - HEAD - 1);
}

static void look_at_compressed(const unsigned char *data, size_t size) {
    (void)data, (void)size;
    note_anything_written();
}

void mysql_requests(Link link) {
    Bytes packet = {0};
    uint32_t flags = 0;
    if (read_packet(link.client, &packet)) {
        for (size_t i = 0; i < 4 && HEAD + i < packet.size; i++) flags |= (uint32_t)packet.data[HEAD + i] << 8 * i;
        if (packet.size <= HEAD + FIXED_PART_OF_A_LOGIN || !(flags & PROTOCOL_41)) {
            const char *reason = flags & TLS ? "it insists on TLS" : "it does not speak the protocol of MySQL 4.1";
            note("refused", reason, strlen(reason));
        } else {
            rewrite_login(&packet, flags);
            bool is_open = write_all(link.server, packet.data, packet.size);
            if (is_open && flags & COMPRESS) relay(link.client, link.server, look_at_compressed);
            while (is_open && !(flags & COMPRESS) && read_packet(link.client, &packet)) {
                if (packet.size > HEAD && !packet.data[HEAD - 1]) look_at_command(&packet, flags);
                is_open = write_all(link.server, packet.data, packet.size);
            }
        }
    }
    free(packet.data);
}

/* The answer to a command starts a piece, since the client waits for it. */
void mysql_look_at_reply(const unsigned char *data, size_t size) {
    enum { TEXT = HEAD + 3 };
    if (size <= TEXT || data[HEAD] != 0xff || (size_t)(data[0] | data[1] << 8 | data[2] << 16) != size - HEAD) return;
    int code = data[HEAD + 1] | data[HEAD + 2] << 8;
    size_t start = data[TEXT] == '#' && size > TEXT + 6 ? TEXT + 6 : TEXT;
    if (code == DATABASE_DENIED || code == TABLE_DENIED) note("denied", data + start, size - start);
    else if (code == NO_SUCH_TABLE) note("missing", data + start, size - start);
    else if (!data[HEAD - 1]) note("refused", data + start, size - start); /* In place of the greeting. */
}
