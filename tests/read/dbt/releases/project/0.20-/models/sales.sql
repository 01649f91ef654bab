{{ config(materialized='table', tags=['daily']) }}
select id, shop_id, sold_on, {{ in_euros('cents') }} as revenue from {{ ref('paid') }}
