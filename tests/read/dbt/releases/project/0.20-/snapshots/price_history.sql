{% snapshot price_history %}
{{ config(target_schema='bakery', unique_key='id', strategy='check', check_cols=['cents']) }}
select id, cents from {{ source('till', 'prices') }}
{% endsnapshot %}
