<?php
class Category extends AppModel {

	var $name = 'Category';
}
?>
