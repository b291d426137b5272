/* PostgreSQL's protocol. Only the first message names the user and the database. */
#include "front.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

enum { HEAD = 8, LONGEST_START = 10000, CANCEL = 80877102, TLS = 80877103, GSS = 80877104 };

static void add_text(Bytes *out, const char *text) {
    append(out, text, strlen(text) + 1);
}

/* `settings` are names and values, and end with two zeros. */
static bool send_start(int server, const uint32_t head[2], const char *settings, size_t size) {
    const char *user = "", *database = "";
    char name[NAME_BYTES];
    Bytes out = {0};
    append(&out, head, HEAD);
    for (const char *key = settings, *value; key < settings + size && *key; key = value + strlen(value) + 1) {
        value = key + strlen(key) + 1;
        if (!strcmp(key, "user")) user = value;
        else if (!strcmp(key, "database")) database = value;
        else add_text(&out, key), add_text(&out, value);
    }
    if (!*database) database = user;
    lead_to_the_database(database, strlen(database), name);
    const char *const own[] = {"user", "app", "database", name, ""};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++) add_text(&out, own[i]);
    memcpy(out.data, &(uint32_t){htonl(out.size)}, 4);
    bool is_sent = write_all(server, out.data, out.size);
    free(out.data);
    return is_sent;
}

void postgresql_requests(Link link) {
    uint32_t head[2];
    char settings[LONGEST_START + 2] = "";
    const char *reason = NULL;
    while (read_all(link.client, head, HEAD)) {
        uint32_t size = ntohl(head[0]) - HEAD, code = ntohl(head[1]);
        reason = "it does not speak PostgreSQL's protocol";
        if (size > LONGEST_START || !read_all(link.client, settings, size)) break;
        if (code == TLS || code == GSS) {
            reason = "it insists on TLS";
            write_all(link.client, "N", 1);
        } else if (code == CANCEL) {
            if (write_all(link.server, head, HEAD)) write_all(link.server, settings, size);
            return;
        } else {
            note_anything_written();
            if (send_start(link.server, head, settings, size)) relay(link.client, link.server, NULL);
            return;
        }
    }
    if (reason) note("refused", reason, strlen(reason));
}

/* An error's fields each start with a letter. The code 53300 is "too many connections", and 42P01 "no such table". */
void postgresql_look_at_reply(const unsigned char *data, size_t size) {
    static const char fields[] = "VFATAL\0C53300\0M", reason[] = "it has too many connections open";
    if (size < 512 && memmem(data, size, fields, sizeof fields - 1)) note("refused", reason, strlen(reason));
    static const char missing[] = "VERROR\0C42P01\0M";
    if (size < 512 && memmem(data, size, missing, sizeof missing - 1)) note("missing", "a table", strlen("a table"));
}
