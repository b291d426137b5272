/* The front of a database server: it lets any user in as `app`, and leads any name to the one database. */
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NAME_BYTES = 256 };

typedef struct { int client, server; } Link;
typedef struct { unsigned char *data; size_t size; } Bytes;

bool read_all(int fd, void *into, size_t size);
bool write_all(int fd, const void *from, size_t size);
void append(Bytes *bytes, const void *data, size_t size);
/* Copies until either end closes. `look`, if given, is shown each piece first. */
void relay(int from, int to, void (*look)(const unsigned char *, size_t));

/* Tells the host of something in the file `kind`, as one line. */
void note(const char *kind, const void *text, size_t size);
/* Tells the host of a statement that may change a table. It is called before the server gets the statement. */
void note_written(const void *statement, size_t size);
void note_anything_written(void);
/* Puts the database's present name in `name`, and notes it if the application asked for another. */
void lead_to_the_database(const char *asked, size_t size, char name[NAME_BYTES]);

void mysql_requests(Link link);
void mysql_look_at_reply(const unsigned char *data, size_t size);
void postgresql_requests(Link link);
void postgresql_look_at_reply(const unsigned char *data, size_t size);
