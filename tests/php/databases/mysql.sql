CREATE TABLE items (
    id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
    name VARCHAR(20) NOT NULL UNIQUE,
    price DECIMAL(6, 2),
    data LONGBLOB
);
INSERT INTO items (name, price) VALUES ('tea', 2.5), ('café', NULL);
