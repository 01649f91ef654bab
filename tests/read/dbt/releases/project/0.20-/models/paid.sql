{{ config(materialized='ephemeral') }}
select id, shop_id, cents, sold_on from {{ source('till', 'orders') }} where is_paid
