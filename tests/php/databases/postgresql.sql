CREATE TABLE items (id SERIAL PRIMARY KEY, name VARCHAR(20) NOT NULL UNIQUE, price NUMERIC(6, 2), data BYTEA, sold BOOLEAN);
INSERT INTO items (name, price, sold) VALUES ('tea', 2.5, true), ('café', NULL, false);
