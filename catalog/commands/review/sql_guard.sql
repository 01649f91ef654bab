{# dbt loads these macros during a review. guarded_project.py adds `catalog_production`, which lists production's tables
   as "|database.schema.table|", and the schemas that are production's alone as "|database.schema.*|". #}

{# Replaces dbt's own, which sends all the SQL of materializations, of a model's hooks and of `run_query`. #}
{% macro statement(name=none, fetch_result=false, auto_begin=true, language='sql') -%}
  {%- if execute -%}
    {%- set sql = caller() -%}
    {%- if language == 'sql' and catalog_is_left_out(sql) -%}
      {%- if name == 'main' -%}
        {%- do exceptions.raise_compiler_error("It was not built, because its SQL would write to production.") -%}
      {%- endif -%}
      {#- The caller may go on to load a result. -#}
      {%- set sql = "select 1 as left_out" -%}
    {%- endif -%}
    {%- set more = {} -%}
    {%- for key, value in kwargs.items() if key != 'caller' -%}{%- do more.update({key: value}) -%}{%- endfor -%}
    {#- dbt 1 runs a Python model only if the materialization is the direct caller of its own `statement`, so this
        macro steps off the call stack. If the model fails, dbt logs its traceback, and then an error about the stack. -#}
    {%- set callers = context_macro_stack.call_stack if language == 'python' and context_macro_stack is defined else [] -%}
    {%- set this_macro = callers.pop() if callers else none -%}
    {%- call dbt.statement(name, fetch_result, auto_begin, language, **more) -%}{{ sql }}{%- endcall -%}
    {%- if this_macro -%}{%- do callers.append(this_macro) -%}{%- endif -%}
  {%- endif -%}
{%- endmacro %}

{# With `full_refresh: false`, dbt would add to a table that an earlier pull request or commit left in CI's schema. #}
{% macro should_full_refresh() -%}
  {%- do return(flags.FULL_REFRESH or dbt.should_full_refresh()) -%}
{%- endmacro %}

{# Wraps an `on-run-start` or `on-run-end` hook, whose SQL dbt sends without `statement`. #}
{% macro catalog_run_hook(text) -%}
  {#- `after_commit` and `before_begin` give their SQL inside JSON. -#}
  {%- set sql = fromjson(text).get('sql', '') if (text | trim).startswith('{') else text -%}
  {{- '' if execute and catalog_is_left_out(sql) else text -}}
{%- endmacro %}

{% macro catalog_is_left_out(sql) -%}
  {%- set name = catalog_first_write(sql) -%}
  {%- if name -%}
    {%- do print("catalog-left-out " ~ tojson(name)) -%}
  {%- endif -%}
  {%- do return(name != '') -%}
{%- endmacro %}

{# Gives the first of production's names that the SQL would write to, or ''. For a stored procedure and for SQL that the
   warehouse puts together, which may write anywhere, it gives 'call' or 'execute'.

   The names that a statement writes to stand between a verb and the first word or sign that leads on to something else,
   as in `delete from NAME where` and `drop table NAME, NAME`. #}
{% macro catalog_first_write(sql) -%}
  {%- set verbs = ['insert', 'into', 'merge', 'update', 'delete', 'truncate', 'create', 'replace', 'alter', 'drop',
      'undrop', 'rename', 'copy', 'grant', 'revoke', 'comment', 'refresh', 'restore', 'vacuum', 'optimize', 'use', 'set',
      'search_path'] -%}
  {%- set ends = ['select', 'from', 'using', 'values', 'clone', 'like', 'references', 'where', 'join', 'as', 'is',
      'case', 'when', 'then', 'else', 'end', 'and', 'or'] -%}
  {%- set fillers = ['table', 'view', 'materialized', 'if', 'not', 'exists', 'only', 'overwrite', 'to', 'identifier'] -%}
  {%- set schema_words = ['schema', 'database', 'catalog', 'use', 'search_path'] -%}
  {#- DuckDB has no stored procedures, and dbt's own SQL uses `execute` on Oracle and that one `call` on BigQuery. -#}
  {%- set indirect = {'duckdb': [], 'oracle': ['call']}.get(target.type, ['call', 'execute']) -%}
  {%- set harmless = ['immediate', 'bq.refresh_materialized_view'] -%}
  {%- set state = namespace(verb='', word='', last=';', runs='', found='') -%}
  {%- for token in catalog_tokens(sql) -%}
    {%- set is_name = token[0] in '"`[_' or token[0].isalnum() -%}
    {%- if not state.found and token[:2] not in ['--', '/*', '//'] and token[0] != '#' -%}
      {%- set is_grant = state.verb in ['grant', 'revoke'] -%}
      {%- if state.runs and (is_name or token[0] == "'") and token not in ends + harmless -%}
        {%- set state.found = state.runs -%}
      {%- elif token == ';' or (is_grant and token in ['to', 'from']) -%}
        {%- set state.verb = '' -%}
      {%- elif token in verbs and not is_grant -%}
        {%- set state.verb = token -%}
        {%- set state.word = token -%}
      {%- elif not state.verb or token in fillers or [state.last, token] in [['delete', 'from'], ['identifier', '('],
          ['search_path', '='], ['schema', '=']] -%}
      {%- elif token == ',' and state.word != state.verb -%}
        {%- set state.word = state.verb if state.verb in ['drop', 'truncate'] else '' -%}
      {%- elif token in schema_words -%}
        {%- set state.word = token -%}
      {%- elif (is_name and token not in ends)
          or (token[0] == "'" and (state.word in schema_words or state.last == '(')) -%}
        {%- set state.found = catalog_name_in_production(token, state.verb, state.word, state.last == 'column') -%}
        {%- set state.word = '' -%}
      {%- elif not is_grant -%}
        {%- set state.verb = '' -%}
      {%- endif -%}
      {%- set is_start = state.last in [';', 'begin', 'loop', 'then', 'else'] or state.last[0] == '$' -%}
      {%- set state.runs = token if is_start and token in indirect else state.runs if token == 'immediate' else '' -%}
      {%- set state.last = token -%}
    {%- endif -%}
  {%- endfor -%}
  {%- do return(state.found) -%}
{%- endmacro %}

{# Splits SQL into comments, strings, dotted names and signs. Text between dollar signs is code, as in `do $$`, unless it
   is a description. #}
{% macro catalog_tokens(sql) -%}
  {%- set has_escapes = target.type in ['snowflake', 'bigquery', 'redshift', 'spark', 'databricks'] -%}
  {%- set escaped = "'(?:[^'\\\\]|\\\\.)*'" -%}
  {%- set double_quoted = '"(?:[^"\\\\]|\\\\.)*"' if target.type in ['bigquery', 'spark', 'databricks'] else '"[^"]*"' -%}
  {%- set part = '(?:' ~ double_quoted ~ '|`[^`]*`|\\[[\\w ]+\\]|\\w[\\w$]*(?:-\\w+)*)' -%}
  {%- set kinds = [
      '(?:--' ~ {'snowflake': '|//', 'bigquery': '|#'}.get(target.type, '') ~ ')[^\\n]*', '/\\*.*?\\*/',
      escaped if has_escapes else "'[^']*'", 'e' ~ escaped,
      '(?:is|comment)\\s+\\$\\w*\\$.*?\\$\\w*\\$', '\\$\\w*\\$',
      part ~ '(?:\\s*\\.\\s*' ~ part ~ ')*', '\\S'] -%}
  {%- do return(modules.re.findall('(?s)' ~ kinds | join('|'), sql | lower)) -%}
{%- endmacro %}

{# Gives a name without its quotes if it is production's, and otherwise ''. `word` is the keyword before it. #}
{% macro catalog_name_in_production(token, verb, word, is_column) -%}
  {%- set name = modules.re.sub('\\s*\\.\\s*', '.', modules.re.sub('["`\'\\[\\]]', '', token)) -%}
  {%- set parts = name.split('.') -%}
  {%- set database = (target.database or '') | lower -%}
  {%- set destroys = verb in ['drop', 'replace', 'alter'] -%}
  {#- A schema may have the database's name, so `db.ci.orders` must not also be read as schema.table.column. -#}
  {%- set has_database = parts[0] == database and parts | length >= (4 if is_column else 3) -%}
  {%- set keys = [] -%}
  {%- set keeps_database = name == database and not destroys -%}
  {%- if word == 'database' and keeps_database and target.type not in ['spark', 'databricks'] -%}
    {%- do return('') -%}
  {%- endif -%}
  {%- if word in ['database', 'catalog', 'use'] and not keeps_database -%}
    {%- do keys.append('|' ~ name ~ '.') -%}
  {%- endif -%}
  {%- for start in ['|', '|.', '|' ~ database ~ '.'] -%}
    {%- if word in ['schema', 'database', 'use', 'search_path'] and not (start == '|' and parts | length == 1) -%}
      {%- do keys.append(start ~ name ~ ('.' if destroys else '.*|')) -%}
    {%- endif -%}
    {%- set length = 3 if start == '|' else 2 -%}
    {%- if parts | length >= length and (start == '|' or not has_database) -%}
      {%- set schema = start ~ parts[:length - 1] | join('.') -%}
      {%- do keys.extend([schema ~ '.' ~ parts[length - 1] ~ '|', schema ~ '.*|']) -%}
    {%- endif -%}
  {%- endfor -%}
  {#- These look for a bare name along a search path, and not in the target's schema. -#}
  {%- if word == verb and verb not in ['rename', 'set'] and target.type in ['postgres', 'redshift', 'duckdb'] -%}
    {%- do keys.append('.' ~ name ~ '|') if parts | length == 1 else none -%}
  {%- endif -%}
  {%- if target.type == 'duckdb' and parts | length == 2 -%}
    {%- do keys.append('|' ~ parts | join('.main.') ~ '|') -%}
  {%- endif -%}
  {%- set production = catalog_production() -%}
  {%- for key in keys if key in production -%}
    {%- do return(name) -%}
  {%- endfor -%}
  {%- do return('') -%}
{%- endmacro %}
