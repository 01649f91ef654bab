{% macro in_euros(cents) %}{{ cents }} / 100.0{% endmacro %}
