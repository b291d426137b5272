CREATE TABLE members (id INTEGER PRIMARY KEY, name TEXT NOT NULL, password TEXT NOT NULL);
CREATE TABLE adverts (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    details TEXT NOT NULL,
    section TEXT NOT NULL,
    price INTEGER NOT NULL,
    urgent INTEGER NOT NULL,
    photo TEXT NOT NULL
);
INSERT INTO members VALUES (1, 'clerk', '5ebe2294ecd0e0f08eab7690d2a6ee69');
INSERT INTO adverts VALUES (1, 'Bicycle', 'Three gears.', 'sale', 40, 0, '');
INSERT INTO adverts VALUES (2, 'Piano lessons', 'For a child of eight.', 'wanted', 0, 0, '');
INSERT INTO adverts VALUES (3, 'Ladder', 'Four metres.', 'sale', 15, 1, '');
